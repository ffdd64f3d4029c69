from datetime import date
from decimal import Decimal

import pytest

from interpreter.evaluation.expectations import Day, Name, Number, Numbers

QUESTION = "In 2019, over 3 weeks, what did sensor 417 read, and did Kyiv or Porto have 2 more?"
CENT = Decimal("0.01")
REGIONS = ["East", "West", "North East"]


def named(**values):
    return Numbers({name: Decimal(str(value)) for name, value in values.items()}, CENT)


# What is expected, the replies that are right, and those that are wrong.
CASES = [
    (
        Number(23),
        [
            "It is not 17. The answer is 23.",
            "Answer: 23\nThat took 5 steps.",
            "Answer: 17\nNo, wait.\n**Final answer:** $23",
            "So it is **Answer**: __23__",
            "### Answer\n\n$$\n\\boxed{23}\n$$\nIn 5 steps.",
            "Answer:\n```\n23.0\n```",
            "I added 20 and 3.\n\n23\n```\n",
            "Answer: 23, not 17",
            "Answer: 23 (of 40 rows)",
            "Answer: 23 out of 40",
            "Answer: It read 23 in 2019.",
            "Answer: 23 for sensor 417",
            "Answer: 20 + 3 = 23",
            "Answer: np.int64(23)",
            "Answer: 46/2",
            "Answer:\n- 23",
        ],
        [
            "",
            "It is 23.\nAnswer: 17",
            "It is 23.\nAnswer: ...",
            "It is 23.\nI hope that helps.",
            "It is not 23. The answer is 17.",
            "Answer: 17, not 23",
            "Answer: not 23",
            "Answer: 11, 23, 40",
            "Answer: 23 or 2",
            "Answer: 23 (or 24)",
            "Answer: 23 in 2020",
            "Answer: -23",
            "Answer: –23",
            "Answer: -$23",
            "Answer: 23.4",
            "Answer: 23 million",
            "Answer: \\frac{1}{23}",
            "Answer: 2*3",
        ],
    ),
    (Number(2), ["Answer: 2", "Answer: Two."], ["Answer: twenty-two", "Answer: half"]),
    (Number(-0.58), ["Answer: **−0.58**", "r=-0.58"], ["Answer: 0.58"]),
    (Number(1234.567), ["Answer: $1,234.57", "Answer: 1,235"], ["Answer: 1,230"]),
    (Number(5.911), ["Answer: 5.9"], ["Answer: 6"]),
    (Number(Decimal("39.1"), tolerance=Decimal(0)), ["Answer: +39.10%"], ["Answer: 39"]),
    (
        named(mean_fare=34.65),
        [
            "Answer: The mean fare is 34.65.",
            "Answer: 34.66",
            "Answer: 34.6451 (rounded to 4 places)",
            "Answer: mean = 34.65, p_value = 0.2",
        ],
        ["Answer: 34.67", "Answer: 34.65, 12", "Answer: mean = 12, median = 34.65"],
    ),
    (
        named(mean_2019=1.5, sd_2019=-2),
        [
            "Answer: mean_2019 = 1.5, sd_2019 = -2",
            "Answer: `sd_2019` = -2; **mean\\_2019** = 1.5",
            "Answer: SD 2019: -2 Mean 2019: 1.5",
            "Answer: 1.5, -2",
            "Answer: a = 1.5, b = -2",
            "Answer: The mean is 1.5 and the sd is -2.",
            "Answer: spread = -2, mean = 1.5",
            "Answer:\n- mean_2019 = 1.5\n- sd_2019 = -2\nFrom 9 rows.",
        ],
        [
            "Answer: sd_2019 = 1.5, mean_2019 = -2",
            "Answer: sd = 1.5, mean = -2",
            "Answer: -2, 1.5",
            "Answer: 1.5, 2",
            "Answer: 7, 1.5, -2",
            "Answer: mean_2019 = 1.5",
            "Answer: mean_2019 = 1.5 or 3, sd_2019 = -2",
        ],
    ),
    (
        named(age_male=30, age_female=40),
        ["Answer: age_female = 40, age_male = 30", "Answer: 40 if female and 30 if male"],
        ["Answer: age_female = 30, age_male = 40", "Answer: 30 if female and 40 if male"],
    ),
    (
        Name("West", REGIONS),
        ["East has the least; West has the most", "Answer: the west, ahead of the East"],
        ["Answer: West, East", "Answer: Westfield", "Answer: not the West", "At least one."],
    ),
    (
        Name("East", REGIONS),
        ["Answer: East."],
        ["East has the least; West has the most", "Answer: North East", "Answer: South-East"],
    ),
    (
        Name("Porto"),
        [
            "Answer: porto",
            "Answer: ['Porto']",
            'Answer: "Pôrto".',
            "Answer: Porto (12 days)",
            "Answer: The wettest city is Porto.",
            "Answer: It rained most in Porto, with 12 days.",
            "Answer: Porto had more than Kyiv.",
            "Kyiv has the least; the most is in Porto",
        ],
        [
            "Answer: Porto Alegre",
            "Answer: porto alegre do norte",
            "Answer: Porto 2",
            "Answer: Porto-Novo",
            "Answer: FC Porto",
            "Answer: Oporto",
            "Answer: Bishop of Porto",
            "Answer: Porto, Kyiv",
            "Answer: ['Porto', 'Kyiv']",
            "Answer: Porto or Kyiv",
            "Answer: It is not Porto",
            "Answer: Porto is not the one",
            "Answer: Kyiv had more than Porto",
            "Porto has the least; Kyiv has the most",
        ],
    ),
    (Name("The Cup (1999)"), ["Answer: cup", "Answer: Cup (1999)"], ["Answer: Cup (2001)"]),
    (Name("Hall • Leeds, UK"), ["Answer: Hall, Leeds UK"], ["Answer: Leeds"]),
    (Name("C"), ["Answer: C"], ["Answer: C++", "Answer: C#"]),
    (Name("5 kg"), ["Answer: 5 kg"], ["Answer: -5 kg", "Answer: 15 kg", "Answer: 1.5 kg"]),
    (
        Day(date(2028, 2, 9)),
        ["Answer: February 9th, 2028", "Answer: 2028-02-09 00:00", "Answer: the 9th of Feb. 2028"],
        ["Answer: 19 February 2028", "Answer: 9 February 2028 or 2028-02-10"],
    ),
]


@pytest.mark.parametrize(("expected", "right", "wrong"), CASES, ids=lambda each: str(each)[:20])
def test_what_counts_as_right(expected, right, wrong):
    assert [reply for reply in right if not expected.accepts(reply, QUESTION)] == []
    assert [reply for reply in wrong if expected.accepts(reply, QUESTION)] == []


def test_the_words_in_which_the_line_is_asked_for():
    start = (
        "Why?\n\nOnce you have the result, end your reply with one line that holds only the "
        "answer, like this: Answer: "
    )
    assert Number(1).prompt_for("Why?") == named(a=1).prompt_for("Why?") == f"{start}..."
    assert named(a=1, b=2).prompt_for("Why?") == f"{start}a = ..., b = ..."
