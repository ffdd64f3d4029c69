from interpreter.core.settings import Settings
from interpreter.library.service.configuration import Form, after, applied, at_the_start

ONE, OTHER = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"


def server_after(given, *forms, saved=None):
    saved = at_the_start(given, saved or {})
    for form in forms:
        saved = after(Form(**form), given, saved)
    now = applied(given, saved)
    return now.base_url, now.api_key and now.api_key.get_secret_value()


def test_a_key_from_the_start_goes_only_to_the_address_from_the_start():
    given = Settings(base_url=ONE, api_key="k")
    assert server_after(given, {"base_url": ONE, "instructions": "Be brief."}) == (ONE, "k")
    assert server_after(given, {"base_url": OTHER}) == (OTHER, None)
    assert server_after(given, {"base_url": f"{ONE}/more"}) == (f"{ONE}/more", None)
    assert server_after(given, {"base_url": OTHER, "api_key": "new"}, {"base_url": ONE}) == (
        ONE,
        "k",
    )
    assert server_after(given, {"api_key": ""}) == (ONE, None)
    assert server_after(Settings(api_key="k"), {"base_url": ONE}) == (ONE, None)


def test_a_saved_key_goes_only_to_the_address_that_it_was_saved_with():
    saved = after(Form(base_url=ONE, api_key="k"), Settings(), {})
    assert server_after(Settings(), {"base_url": "127.0.0.1:1"}, saved=saved) == (ONE, "k")
    assert server_after(Settings(base_url=ONE), saved=saved) == (ONE, "k")
    assert server_after(Settings(base_url=OTHER), saved=saved) == (OTHER, None)
    assert server_after(Settings(ollama_host="127.0.0.1:3"), saved=saved) == (None, None)
    assert server_after(Settings(), {"base_url": OTHER}, {"base_url": ONE}, saved=saved) == (
        ONE,
        None,
    )


def test_what_is_given_at_the_start_wins_until_it_is_changed_on_the_page():
    given = Settings(thinking=True)
    saved = at_the_start(given, {"thinking": False, "instructions": "Be brief."})
    assert (applied(given, saved).thinking, applied(given, saved).instructions) == (
        True,
        "Be brief.",
    )
    now = applied(given, after(Form(thinking=None, instructions=""), given, saved))
    assert (now.thinking, now.instructions) == (None, "")
