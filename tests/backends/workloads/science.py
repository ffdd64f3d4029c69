"""The scientific stack."""

import os
import tempfile

import duckdb
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.express as px
import pyarrow.dataset
import seaborn
import statsmodels.formula.api as smf
import sympy
from PIL import Image
from scipy import fft, optimize
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_score

os.chdir(tempfile.mkdtemp())
matrix = np.random.default_rng().random((400, 400)) + 400 * np.eye(400)
assert np.allclose(matrix @ np.linalg.inv(matrix), np.eye(400))
assert np.allclose(fft.ifft2(fft.fft2(matrix, workers=2)), matrix)
large = np.ones(2_000_000)
np.save("large.npy", large)
assert np.load("large.npy", mmap_mode="r").sum() == 2_000_000
assert round(optimize.minimize_scalar(lambda x: (x - 3) ** 2).x) == 3
assert sympy.integrate(sympy.Symbol("x"), ("x", 0, 2)) == 2

table = pd.DataFrame({"x": range(40), "y": range(0, 80, 2), "group": ["a", "b"] * 20})
for kind, name in (("csv", "t.csv"), ("excel", "t.xlsx"), ("parquet", "t.parquet")):
    getattr(table, f"to_{kind}")(name, index=False)
    assert getattr(pd, f"read_{kind}")(name).equals(table)
table.to_parquet("parts", partition_cols=["group"])
assert pyarrow.dataset.dataset("parts").count_rows() == 40
with duckdb.connect("t.duckdb") as database:
    database.sql("create table t as from 't.parquet'; checkpoint; copy t to 'u.csv'")
    assert database.sql("select sum(y) from 'u.csv'").fetchall() == [(1560,)]

assert round(smf.ols("y ~ x", table).fit().params["x"]) == 2
assert len(set(KMeans(2).fit_predict(matrix))) == 2
forest = RandomForestRegressor(4)  # its own threads would race for the warning filters, and warn
assert len(cross_val_score(forest, matrix, matrix[0], cv=2, n_jobs=2)) == 2

seaborn.scatterplot(table, x="x", y="y", hue="group")
for name in ("chart.png", "chart.pdf", "chart.svg"):
    plt.savefig(name)
Image.open("chart.png").convert("RGB").resize((64, 48)).save("chart.jpg")
px.bar(table, x="x", y="y").write_html("chart.html")
assert os.path.getsize("chart.jpg") < os.path.getsize("chart.html")
