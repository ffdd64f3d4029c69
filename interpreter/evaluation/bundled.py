"""The bundled questions, each with the plain Python that works out its answer."""

import calendar
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from statistics import correlation, mean, median
from typing import Any

from interpreter.evaluation import data as data
from interpreter.evaluation.data import Row
from interpreter.evaluation.expectations import Day, Expectation, Name, Number
from interpreter.evaluation.outputs import Chart, Label, Month, Saved
from interpreter.evaluation.tasks import Task

_Draft = tuple[str, str, Expectation]  # the files, the prompts (a line each), the answer


def bundled_tasks() -> list[list[Task]]:
    """A list for each kind."""
    kinds = _on_clean_tables() | _on_other_files() | _with_no_file()
    return [
        [
            Task(f"{kind}-{number}", kind, files.split(), prompts.splitlines(), expected)
            for number, (files, prompts, expected) in enumerate(drafts, 1)
        ]
        for kind, drafts in kinds.items()
    ]


def _values(rows: Iterable[Row], column: str, **equal: object) -> list[Any]:
    return [row[column] for row in rows if row[column] is not None and equal.items() <= row.items()]


def _per(
    rows: Iterable[Row], key: str, column: str, total: Callable[[list[Any]], float] = sum
) -> dict[Label, float]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row[column])
    return {name: total(values) for name, values in groups.items()}


def _top(scores: dict[Label, float]) -> Name:
    return Name(str(max(scores, key=lambda name: scores[name])), [str(name) for name in scores])


def _on_clean_tables() -> dict[str, list[_Draft]]:
    sales, staff, weather = data.SALES, data.STAFF, data.WEATHER
    by_date = sorted(sales, key=lambda row: row["date"])
    months = [row | {"month": Month(2025, row["date"].month)} for row in by_date]
    monthly = _per(months, "month", "revenue")
    clean: list[_Draft] = [
        ("sales.csv", "Which region brought in the most revenue?",
         _top(_per(sales, "region", "revenue"))),
        ("staff.csv", "What is the median salary in Finance?",
         Number(median(_values(staff, "salary", department="Finance")))),
        ("weather.tsv", "How much rain fell in Porto in total?",
         Number(sum(_values(weather, "rain_mm", city="Porto")))),
        ("sales.csv", "What was the revenue in March?", Number(monthly[Month(2025, 3)])),
        ("staff.csv", "What percentage of the staff work remotely?",
         Number(100 * len(_values(staff, "name", remote="yes")) / len(staff))),
        ("staff.csv", "Who earns the most?", _top(_per(staff, "name", "salary"))),
        ("weather.tsv", "On how many days was it warmer than 15 degrees in Lyon?",
         Number(sum(degrees > 15 for degrees in _values(weather, "temp_c", city="Lyon")))),
        ("books.json", "Which genre has the highest average rating?",
         _top(_per(data.BOOKS, "genre", "rating", mean))),
        ("sales.csv", "How many chairs were sold in the West?",
         Number(sum(_values(sales, "quantity", product="Chair", region="West")))),
        ("staff.csv", "How many people were hired before 2020?",
         Number(sum(day.year < 2020 for day in _values(staff, "hired")))),
        ("sensors.csv", "What is the highest reading of sensor 417?",
         Number(max(_values(data.SENSORS, "sensor_417")))),
        ("sales.csv", "What is the correlation between quantity and revenue?",
         Number(correlation(_values(sales, "quantity"), _values(sales, "revenue")))),
    ]  # fmt: skip
    follow_ups: list[_Draft] = [
        ("sales.csv", "What is the total revenue?\nAnd for the South only?",
         Number(sum(_values(sales, "revenue", region="South")))),
        ("books.json", "How many books have more than 400 pages?\nWhat is their average rating?",
         Number(mean(row["rating"] for row in data.BOOKS if row["pages"] > 400))),
        ("staff.csv", "What is the average age in Legal?\nAnd in Support?",
         Number(mean(_values(staff, "age", department="Support")))),
    ]  # fmt: skip
    charts: list[_Draft] = [
        ("sales.csv", "Draw a bar chart of the total quantity of each product.",
         Chart(_per(sales, "product", "quantity"))),
        ("weather.tsv", "Plot Bergen's temperature over time.",
         Chart({row["day"]: row["temp_c"] for row in weather if row["city"] == "Bergen"})),
        ("sales.csv", "Make a line chart of revenue by month.", Chart(monthly)),
    ]  # fmt: skip
    to_save: list[_Draft] = [
        ("staff.csv", "Save the people over 50 to seniors.csv.",
         Saved("seniors.csv", {row["name"]: row["salary"] for row in staff if row["age"] > 50})),
        ("sales.csv", "Write the revenue of each region to regions.xlsx.",
         Saved("regions.xlsx", _per(sales, "region", "revenue"))),
        ("books.json", "I need the poetry books as poetry.csv.",
         Saved("poetry.csv", {b["id"]: b["pages"] for b in data.BOOKS if b["genre"] == "Poetry"})),
    ]  # fmt: skip
    return {"clean": clean, "follow-up": follow_ups, "chart": charts, "file": to_save}


def _on_other_files() -> dict[str, list[_Draft]]:
    invoices, budgets = data.INVOICES, data.BUDGETS
    orders = [data.CUSTOMERS[order["customer_id"] - 1] | order for order in data.ORDERS]
    messy: list[_Draft] = [
        ("meters.csv", "How many kWh did the Workshop use?",
         Number(sum(_values(data.METERS, "Usage (kWh)", Building="Workshop")))),
        ("invoices.csv", "What do the overdue invoices add up to?",
         Number(sum(_values(invoices, "Amount", Status="overdue")))),
        ("invoices.csv", "Which client has the largest total?",
         _top(_per(invoices, "Client", "Amount"))),
        ("survey.csv", "What is the average score, once duplicate rows are removed?",
         Number(mean(_values(data.RESPONSES, "score")))),
        ("survey.csv", "How many rows are from Lyon?",
         Number(sum(city.lower() == "lyon" for city in _values(data.SURVEY, "city")))),
        ("invoices.csv", "How many invoices were issued in April?",
         Number(sum(day.month == 4 for day in _values(invoices, "Issued")))),
    ]  # fmt: skip
    workbook: list[_Draft] = [
        ("budget.xlsx", "How much did Design spend in 2025?",
         Number(sum(_values(budgets["2025"], "Spent", Team="Design")))),
        ("budget.xlsx", "How much was planned in both years together?",
         Number(sum(_values(budgets["2024"] + budgets["2025"], "Planned")))),
        ("budget.xlsx", "Which team spent the most in 2024?",
         _top(_per(budgets["2024"], "Team", "Spent"))),
    ]  # fmt: skip
    joins: list[_Draft] = [
        ("customers.csv orders.csv", "What is the total of the orders from customers in Japan?",
         Number(sum(_values(orders, "total", country="Japan")))),
        ("customers.csv orders.csv", "How many customers have never ordered?",
         Number(len(data.CUSTOMERS) - len(set(_values(orders, "customer_id"))))),
        ("customers.csv orders.csv", "What is the name of the customer who spent the most?",
         _top(_per(orders, "name", "total"))),
    ]  # fmt: skip
    return {"messy": messy, "workbook": workbook, "join": joins}


def _with_no_file() -> dict[str, list[_Draft]]:
    arithmetic: list[_Draft] = [
        ("", "What does 7,500 grow to in 12 years at 4.3% a year, compounded yearly?",
         Number(7500 * 1.043**12)),
        ("", "A ferry carries 86 cars a trip and makes 14 trips a day. Each car pays $23. "
         "How much does it take in a week?", Number(86 * 14 * 23 * 7)),
        ("", "What is the least common multiple of 84, 150 and 231?",
         Number(math.lcm(84, 150, 231))),
    ]  # fmt: skip
    dates: list[_Draft] = [
        ("", "How many days are there from 9 February 2023 to 17 October 2026?",
         Number((date(2026, 10, 17) - date(2023, 2, 9)).days)),
        ("", "What day of the week is 23 August 2031?",
         Name(calendar.day_name[date(2031, 8, 23).weekday()], list(calendar.day_name))),
        ("", "What is the date 250 days after 14 June 2027?",
         Day(date(2027, 6, 14) + timedelta(250))),
    ]  # fmt: skip
    javascript: list[_Draft] = [
        ("", "Use JavaScript to add up the squares of the numbers from 1 to 75.",
         Number(sum(n * n for n in range(1, 76)), "javascript")),
        ("", "In JavaScript, count the numbers from 1 to 2000 that are divisible by 7 or 11.",
         Number(sum(n % 7 == 0 or n % 11 == 0 for n in range(1, 2001)), "javascript")),
        ("", "With Node, convert the hexadecimal number 'beef' to decimal.",
         Number(int("beef", 16), "javascript")),
    ]  # fmt: skip
    return {"arithmetic": arithmetic, "dates": dates, "javascript": javascript}
