"""Each bundled task can be solved from its files, and its check can fail."""

import pytest

import interpreter
from interpreter.evaluation.bundled import bundled_tasks
from interpreter.evaluation.files import content_of
from interpreter.library.runtime import Runtime

TASKS = {task.name: task for kind in bundled_tasks() for task in kind}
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
    "chart-1": "q = sales.groupby('product').quantity.sum(); plt.bar(q.index, q.values[::-1])",
    "chart-2": "weather.plot(x='day', y='temp_c')",
    "file-1": "s = staff[staff.age > 50]; s.assign(name=s.name.values[::-1]).to_csv('seniors.csv')",
    "file-2": "open('regions.xlsx', 'w').write('no')",
    "file-3": "books[books.genre == 'Poetry'].to_csv('other.csv')",
}


def is_met(chat, name, code):
    TASKS[name].expected.prepare(chat)
    step = chat.execute(code)
    assert step.status == "ok", step.error
    usage = interpreter.Usage()
    result = interpreter.Result(
        answer=step.stdout, steps=[step], stop_reason="answered", usage=usage
    )
    return TASKS[name].expected.is_met(result, "", chat)


def test_the_computed_answers_are_what_pandas_finds_in_the_files(chat, tmp_path):
    assert set(SOLUTIONS) == {name for name, task in TASKS.items() if task.files}
    for name in sorted({name for task in TASKS.values() for name in task.files}):
        (tmp_path / name).write_bytes(content_of(name, Runtime.from_keywords({})))
        variable = chat.attach(tmp_path / name).tables[0].variable
        chat.execute(f"{name.partition('.')[0]} = {variable}")
    chat.execute("import matplotlib.pyplot as plt, plotly.express as px")

    def passes(name, code):
        return is_met(chat, name, code if name.startswith(("chart", "file")) else f"print({code})")

    assert [name for name, code in WRONG.items() if passes(name, code)] == []
    assert [name for name, code in SOLUTIONS.items() if not passes(name, code)] == []


# Each draws the series `s`.
DRAWINGS = {
    "chart-1": (
        "sales.groupby('product').quantity.sum().sort_values()",
        "plt.bar(s.index, s.values)",
        "plt.bar(range(5), s.values); plt.xticks(range(5), s.index)",
        "s.plot.barh()",
        "s.plot()",
        "s.plot.pie()",
        "plt.pie(s.values); plt.legend(s.index)",
        "sns.barplot(x=s.index, y=s.values, hue=s.index)",
        "px.bar(x=s.index, y=s.values, color=s.index).show()",
        "px.bar(y=s.index, x=s.values).show()",
        "px.pie(names=s.index, values=s.values).show()",
    ),
    "chart-2": (
        "weather[weather.city == 'Bergen'].set_index('day').temp_c",
        "s.plot()",
        "plt.plot(s.index, s.values)",
        "plt.plot(s.index.astype(str), s.values)",
        "s.set_axis(s.index.astype(str)).plot()",
        "px.line(x=s.index, y=s.values).show()",
    ),
    "chart-3": (
        "sales.set_index('date').revenue.resample('ME').sum()",
        "s.plot()",
        "s.to_period('M').plot()",
        "s.to_period('M').plot.bar()",
        "plt.plot(s.index.month, s.values)",
        "plt.plot(s.index.month_name(), s.values)",
        "s.set_axis(s.index.strftime('%b %Y')).plot()",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", DRAWINGS)
def test_a_chart_is_right_however_it_is_drawn_and_wrong_if_it_is_reversed(chat, name):
    (file,), (series, *drawings) = TASKS[name].files, DRAWINGS[name]
    chat.attach((file, content_of(file, Runtime.from_keywords({}))))
    chat.execute("import matplotlib.pyplot as plt, plotly.express as px, seaborn as sns")
    chat.execute(f"{file.partition('.')[0]} = df; s = {series}")
    assert [code for code in drawings if not is_met(chat, name, code)] == []
    chat.execute("s[:] = s.values[::-1].copy()")
    assert [code for code in drawings if is_met(chat, name, code)] == []
