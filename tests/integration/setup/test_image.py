"""On the machine's own engine only, which has the base image."""

import interpreter


def test_a_missing_image_is_built_with_progress(containers, engine):
    name = "local-code-interpreter-test:built"
    try:
        with interpreter.Conversation(image=name) as chat:
            events = list(chat.stream_execution("6 * 7"))
    finally:
        engine.remove_image(name)
    fractions = [event.fraction for event in events if event.type == "notice"]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert len(set(fractions)) > 5
    assert events[-1].execution.value == "42"
