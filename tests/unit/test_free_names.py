"""Which earlier variables a statement depends on."""

import ast

import pytest
from kernels.python_kernel.free_names import free_in


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("x = x + y", "x y"),
        ("total += n", "n total"),
        ("df['a'] = 1", "df"),
        ("label = 'the total of df'", ""),
        ("sql = 'select a FROM df join shops'", "df shops"),
        ("df.query('a > @limit')", "df limit"),
        ("f = lambda x: x * rate", "rate"),
        ("[x for x in x if x > low]", "low x"),
        ("{k: v for k, v in pairs}", "pairs"),
        ("for c in columns:\n    s = df[c]\n    total += s", "columns df total"),
        ("def f(x, y=z):\n    n = x\n    return n + y + w", "w z"),
        ("for c in d:\n    if c: n = 1\n    m = n", "d n"),
    ],
)
def test_a_name_is_free_unless_the_statement_binds_it_first(code, names):
    assert free_in(ast.parse(code).body[0]) == names.split()
