import numpy as np
import pandas as pd
import pytest

import isingviz as iv


@pytest.fixture(scope="module")
def clean(inputs):
    """The spins of clean.csv, read without our own reader."""
    return 2 * np.loadtxt(inputs / "clean.csv", delimiter=",", skiprows=1) - 1


@pytest.fixture(scope="module")
def table(inputs):
    """clean.csv, in 0/1 coding."""
    return pd.read_csv(inputs / "clean.csv")


@pytest.fixture
def read_text(tmp_path):
    def read(text, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return iv.read_samples(path, **options)

    return read
