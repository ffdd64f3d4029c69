"""The examples with which every conversation opens."""

from interpreter.agent import feedback
from interpreter.agent.context import Cut, Entry
from interpreter.core.messages import Message

_REASONING = "Think step by step, and end with the answer."

# Small models follow an example far better than a rule: without these they skip the code, or
# leave out its fence. Python comes last because they lean toward the latest.
_EXAMPLES = (
    (
        "With JavaScript, sort 10, 9 and 2.",
        "```javascript\nconsole.log([10, 9, 2].sort((a, b) => a - b));\n```",
        "[ 2, 9, 10 ]",
        "Sorted, they are 2, 9 and 10.",
    ),
    (
        "A club has 480 members. A third are juniors, who pay $125 each. The others pay twice as "
        "much. What do they pay in all?",
        "There are 480 / 3 = 160 juniors, who pay 160 * 125 = 20000.\n"
        "There are 480 - 160 = 320 others, and each pays 2 * 125 = 250, so they pay 320 * 250.\n"
        "```python\nprint(160 * 125 + 320 * 250)\n```",
        "100000",
        "They pay $100000 in all.",
    ),
)


def examples() -> list[Entry]:
    return [Entry(_example(*example), {Cut.EXAMPLE: []}) for example in _EXAMPLES]


def for_a_word_problem(prompt: str, instructions: str) -> list[Entry]:
    """Without the examples, whose style and even whose numbers a small model would take over."""
    system = f"{_REASONING}\n{instructions}".strip()
    return [Entry([Message.of("system", system)]), Entry([Message.of("user", prompt)])]


def _example(question: str, block: str, output: str, answer: str) -> list[Message]:
    return [
        Message.of("user", question),
        Message.of("assistant", block),
        Message.of("user", feedback.OUTPUT.format(output)),
        Message.of("assistant", answer),
    ]
