"""One chat about March with many small analyses, and the files that follow it in April."""

import pandas as pd


def ledger(*amounts):
    rows = "".join(f"item {name},{n}\n" for name, n in zip("abcdef", amounts, strict=False))
    return f"Ledger,\n,\nitem,cost\n{rows}Total,{sum(amounts)}\n"


MARCH = [
    ("ledger_march.csv", ledger(10, 20, 30, 40)),
    ("visits_march.csv", "day,visits\n25/03/2026,1\n02/03/2026,2\n"),
    ("orders_march.csv", "status,price\npaid,1000\nvoid,2000\n"),
    ("weights_march.csv", "box,weight\na,1\nb,2\n"),
    ("sales_february.csv", "shop,sold\na,100\n"),
    ("sales_march.csv", "shop,sold\na,200\n"),
    ("book_march.xlsx", {"Sales march": 500, "Returns march": 20}),
    ("export.csv", "user,hours\na,5\n"),
    ("export.csv", "user,hours\na,8\n"),
]
APRIL = {
    "ledger_april.csv": ledger(10, 20, 30, 40, 50, 60),
    "visits_april.csv": "day,visits\n01/04/2026,1\n07/05/2026,2\n",
    "orders_april.csv": "status,price\npaid,193000\nvoid,78000\n",
    "weights_april.csv": "box,weight\na,3\nb,4\nTotal,9\n",
    "sales_march.csv": "shop,sold\na,200\n",
    "sales_april.csv": "shop,sold\na,165\n",
    "book_april.xlsx": {"Returns april": 40, "Sales april": 1000},
    "first/export.csv": "user,hours\na,8\n",
    "second/export.csv": "user,hours\na,20\n",
}
BLOCKS = [
    "{load}\nprint('ledger', df.cost.sum())",
    "print('day', df_visits_march.day[0].date())\n"
    "print('own_day', pd.to_datetime(pd.read_csv('visits_march.csv').day)[0].date())",
    "print('orders', df_orders_march.price.sum())",
    "print('boxes', len(df_weights_march))",
    "before = df_sales_february.sold.sum()",
    "print('growth', round(100 * (pd.read_csv('sales_march.csv').sold.sum() / before - 1), 1))",
    "print('net', {0}.value.sum() - {1}.value.sum())",
    "earlier = df_export.hours.sum()",
    "print('hours', pd.read_csv('export.csv').hours.sum() - earlier)",
]
"""One after each file of March. It is filled in with that file's loading code and variables."""


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
        return
    with pd.ExcelWriter(path) as book:
        for sheet, value in content.items():
            table = pd.DataFrame({"product": ["a"], "value": [value]})
            table.to_excel(book, sheet_name=sheet, index=False)
