"""Each bundled task can be solved from its files, and its check can fail."""

from datetime import date

import pytest

import interpreter
from interpreter.evaluation.expectations import Day, Name, Number, Response
from interpreter.evaluation.files import content_of
from interpreter.evaluation.tasks import all_tasks
from interpreter.library.runtime import Runtime

TASKS = {task.name: task for task in all_tasks()}
JOINED = "orders.merge(customers)"
SOLUTIONS = {
    "clean-1": "sales.groupby('region').revenue.sum().idxmax()",
    "clean-2": "staff[staff.department == 'Finance'].salary.median()",
    "clean-3": "weather[weather.city == 'Porto'].rain_mm.sum()",
    "clean-4": "sales[sales.date.dt.month == 3].revenue.sum()",
    "clean-5": "(staff.remote == 'yes').mean() * 100",
    "clean-6": "staff.name[staff.salary.idxmax()]",
    "clean-7": "(weather[weather.city == 'Lyon'].temp_c > 15).sum()",
    "clean-8": "books.groupby('genre').rating.mean().idxmax()",
    "clean-9": "sales[(sales['product'] == 'Chair') & (sales.region == 'West')].quantity.sum()",
    "clean-10": "(staff.hired.dt.year < 2020).sum()",
    "clean-11": "sensors.sensor_417.max()",
    "clean-12": "sales.quantity.corr(sales.revenue)",
    "follow-up-1": "sales[sales.region == 'South'].revenue.sum()",
    "follow-up-2": "books[books.pages > 400].rating.mean()",
    "follow-up-3": "staff[staff.department == 'Support'].age.mean()",
    "chart-1": "sales.groupby('product').quantity.sum().plot.barh()",
    "chart-2": "fig = px.line(weather[weather.city == 'Bergen'], 'day', 'temp_c'); fig",
    "chart-3": "sales.groupby(sales.date.dt.month).revenue.sum().plot()",
    "file-1": "staff[staff.age > 50].to_csv('seniors.csv')",
    "file-2": "sales.groupby('region').revenue.sum().to_excel('regions.xlsx')",
    "file-3": "books[books.genre == 'Poetry'].to_csv('poetry.csv', index=False)",
    "messy-1": "meters[meters.Building == 'Workshop']['Usage (kWh)'].sum()",
    "messy-2": "invoices[invoices.Status == 'overdue'].Amount.sum()",
    "messy-3": "invoices.groupby('Client').Amount.sum().idxmax()",
    "messy-4": "survey.drop_duplicates().score.mean()",
    "messy-5": "(survey.city.str.lower() == 'lyon').sum()",
    "messy-6": "(invoices.Issued.dt.month == 4).sum()",
    "workbook-1": "df_2025[df_2025.Team == 'Design'].Spent.sum()",
    "workbook-2": "df_2024.Planned.sum() + df_2025.Planned.sum()",
    "workbook-3": "df_2024.groupby('Team').Spent.sum().idxmax()",
    "join-1": f"{JOINED}.query('country == \"Japan\"').total.sum()",
    "join-2": "(~customers.customer_id.isin(orders.customer_id)).sum()",
    "join-3": f"{JOINED}.groupby('name').total.sum().idxmax()",
}
WRONG = {
    "chart-1": "sales.groupby('product').revenue.sum().plot.bar()",
    "chart-2": "weather.plot(x='day', y='temp_c')",
    "file-1": "staff.to_csv('seniors.csv')",
    "file-2": "open('regions.xlsx', 'w').write('no')",
    "file-3": "books[books.genre == 'Poetry'].to_csv('other.csv')",
}


def test_the_computed_answers_are_what_pandas_finds_in_the_files(chat, tmp_path):
    assert set(SOLUTIONS) == {name for name, task in TASKS.items() if task.files}
    for name in sorted({name for task in TASKS.values() for name in task.files}):
        (tmp_path / name).write_bytes(content_of(name, Runtime.from_keywords({})))
        variable = chat.attach(tmp_path / name).tables[0].variable
        chat.execute(f"{name.partition('.')[0]} = {variable}")
    chat.execute("import plotly.express as px")

    def passes(name, code):
        TASKS[name].expected.prepare(chat)
        step = chat.execute(code if name.startswith(("chart", "file")) else f"print({code})")
        assert step.status == "ok", step.error
        return TASKS[name].expected.is_met(Response("", step.stdout, [step], chat))

    assert [name for name, code in WRONG.items() if passes(name, code)] == []
    assert [name for name, code in SOLUTIONS.items() if not passes(name, code)] == []


@pytest.mark.parametrize(
    ("expected", "answer", "is_right"),
    [
        (Number(1234.567), "In 2025, it was $1,234.57 from 60 orders, 7 late.", True),
        (Number(1234.567), "1,235", True),
        (Number(1234.567), "1,230", False),
        (Number(5.911), "6", False),
        (Number(17), "17.4", False),
        (Number(17), "11 12 17 19 23", False),
        (Number(17, "javascript"), "17", False),
        (Name("East", ["West"]), "The east, ahead of the West.", True),
        (Name("East", ["West"]), "West, then East.", False),
        (Name("East", ["West"]), "At least one.", False),
        (Day(date(2028, 2, 19)), "February 19th, 2028", True),
        (Day(date(2028, 2, 9)), "19 February 2028", False),
    ],
)
def test_what_counts_as_right(expected, answer, is_right):
    with interpreter.Conversation() as chat:
        assert expected.is_met(Response("In 2025?", answer, [], chat)) == is_right


def test_every_kind_of_task_is_among_both_the_held_out_and_the_others():
    held_out, seen = (
        {t.kind for t in TASKS.values() if t.held_out is each} for each in (True, False)
    )
    assert held_out == seen
