from pathlib import Path

import pytest

import interpreter
from interpreter.core.settings import config_file, load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert config_file().is_relative_to(tmp_path)
    config_file().parent.mkdir(parents=True)
    return config_file()


def test_keywords_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text('timeout = 1\nmax_steps = 1\nprofile = "strict"')
    monkeypatch.setenv("INTERPRETER_TIMEOUT", "2")
    monkeypatch.setenv("INTERPRETER_MAX_STEPS", "2")
    settings = load_settings({"timeout": 3, "max_steps": None})
    assert (settings.timeout, settings.max_steps, settings.profile) == (3, 2, "strict")


def test_our_own_variable_beats_ollamas(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "localhost:1")
    assert load_settings({}).ollama_host == "http://localhost:1"
    monkeypatch.setenv("INTERPRETER_OLLAMA_HOST", "localhost:2")
    assert load_settings({}).ollama_host == "http://localhost:2"


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("localhost", "http://localhost:11434"),
        ("http://localhost", "http://localhost:80"),
        ("https://box.invalid/ollama/", "https://box.invalid:443/ollama"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("[::1]:5000", "http://[::1]:5000"),
        ("::1", "http://[::1]:11434"),
        ("::", "http://127.0.0.1:11434"),
        (' "localhost:5000" ', "http://localhost:5000"),
        ("'http://localhost:5000'", "http://localhost:5000"),
    ],
)
def test_addresses_are_read_as_ollama_reads_them(given, meant):
    assert load_settings({"ollama_host": given}).ollama_host == meant


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("localhost:8080", "http://localhost:8080/v1"),
        ("https://box.invalid/api/v3/", "https://box.invalid/api/v3"),
        ("http://0.0.0.0:1234/v1/chat/completions", "http://127.0.0.1:1234/v1"),
        ("", None),
    ],
)
def test_a_base_url_is_spelled_out(config, given, meant):
    config.write_text('base_url = "localhost:1"')
    assert load_settings({"base_url": given}).changed(max_steps=1).base_url == meant


@pytest.mark.parametrize(
    "setting",
    [
        {"api_key": "hush hush"},
        {"api_key": "hush\né"},
        {"api_key": ["hush"]},
        {"base_url": "http://me:hush@localhost/v1"},
        {"base_url": "http://localhost/v1?key=hush"},
        {"base_url": "http://localhost:hush/v1"},
        {"ollama_host": "me:hush@localhost"},
    ],
)
def test_a_bad_value_that_may_hold_a_key_is_not_quoted(setting):
    with pytest.raises(interpreter.InputError, match=f"Bad setting {next(iter(setting))} ") as bad:
        load_settings(setting)
    assert "hush" not in f"{bad.value} {bad.value.__context__}"


@pytest.mark.parametrize("size", ["512m", "512M", "512 MB", "512MiB", "0.5g", 512 * 2**20])
def test_memory_is_read_as_docker_reads_it(size):
    assert load_settings({"memory": size}).memory == 512 * 2**20


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ({"profile": "fast"}, "'standard' or 'strict'"),
        ({"timeout": 0}, "greater than 0"),
        ({"timeout": "soon"}, "a valid number"),
        ({"timeout": float("nan")}, "finite"),
        ({"memory": "lots"}, "such as 512m"),
        ({"memory": 512}, "from 128m"),
        ({"cpus": -1}, "0.1"),
        ({"pids": 2}, "32"),
        ({"max_steps": 0}, "equal to 1"),
        ({"temperature": 3}, "equal to 2"),
        ({"temperature": "nan"}, "2"),
        ({"thinking": "hard"}, "boolean"),
        ({"model": "two words"}, "without spaces"),
        ({"image": "a/../../info"}, "NAME:TAG"),
        ({"image": "UPPER"}, "lower case"),
        ({"ollama_host": "localhost:port"}, "such as http://"),
        ({"ollama_host": "ftp://localhost"}, "such as http://"),
        ({"approve": "yes"}, "callable"),
        ({"timout": 5}, "Did you mean timeout?"),
        ({"_env_file": "x"}, "Unknown setting"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(setting, remedy):
    with pytest.raises(interpreter.InputError) as refusal:
        interpreter.Conversation(**setting)
    assert next(iter(setting)) in str(refusal.value)
    assert remedy in str(refusal.value)


@pytest.mark.parametrize("name", ["INTERPRETER_TIMEOUT", "INTERPRETER_APPROVE", "OLLAMA_HOST"])
def test_a_bad_variable_is_named(name, monkeypatch):
    monkeypatch.setenv(name, "a:b")
    with pytest.raises(interpreter.InputError, match=f"in the variable {name}"):
        load_settings({})


@pytest.mark.parametrize("content", [b"timeout = -1", b"timeot = 1", b"timeout: 1", b"\xff\xff"])
def test_a_bad_file_is_named(config, content):
    config.write_bytes(content)
    with pytest.raises(interpreter.InputError) as refusal:
        load_settings({})
    assert str(config) in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_is_read(config, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""  # this codec writes none itself
    config.write_bytes(f'{mark}instructions = "Réponds"\r\n'.encode(encoding))
    assert load_settings({}).instructions == "Réponds"


def test_a_relative_folder_in_the_file_does_not_move_with_the_current_one(config, monkeypatch):
    monkeypatch.delenv("INTERPRETER_DATA_DIR")
    config.write_text('data_dir = "chats"')
    assert load_settings({}).data_dir == config.parent / "chats"
    config.write_text('data_dir = "~/chats"')
    assert load_settings({}).data_dir == Path.home() / "chats"
