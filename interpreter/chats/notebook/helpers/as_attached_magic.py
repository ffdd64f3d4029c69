# A cell that starts with %%as_attached reads a file without the options that it needs.
# The sandbox made up for that, and so does this.
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd
from IPython import get_ipython

Sheets = list[tuple[str | None, str, str]]  # each with its name, its variable and what loads it


def define_as_attached(recipes: dict[str, Sheets]) -> None:
    def load(variable: str, source: str) -> Any:
        exec(source, names := dict[str, Any]())
        return names[variable]

    def read(tables: dict[str, Any], plainly: Any, file: Any, *more: Any, **options: Any) -> Any:
        if not (sheets := tables.get(Path(str(getattr(file, "name", file))).name)):
            return plainly(file, *more, **options)
        if (sheet := more[0] if more else options.get("sheet_name", 0)) is None:
            return sheets
        table = list(sheets.values())[sheet] if isinstance(sheet, int) else sheets[sheet]

        def named(option: str) -> list[Any]:
            given = options[option] if isinstance(options[option], list) else [options[option]]
            return [table.columns[each] if isinstance(each, int) else each for each in given]

        if options.get("usecols") is not None:
            table = table[[name for name in table.columns if name in named("usecols")]]
        if options.get("index_col") is not None and options["index_col"] is not False:
            table = table.set_index(named("index_col"))
        return table.iloc[: options.get("nrows")].copy()

    def as_attached(_line: str, cell: str) -> None:
        tables = {
            file: {sheet: load(variable, source) for sheet, variable, source in sheets}
            for file, sheets in recipes.items()
            if Path(file).exists()
        }
        with ExitStack() as patches:
            for name in ("read_csv", "read_table", "read_excel"):
                patches.enter_context(patch.object(pd, name, partial(read, tables, vars(pd)[name])))
            get_ipython().run_cell(cell).raise_error()

    get_ipython().register_magic_function(as_attached, "cell")
