import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import isingviz as iv

NAMES = ("sleep", "mood", "energy", "focus", "worry", "appetite")


@pytest.fixture(scope="module")
def clean(inputs):
    return 2 * np.loadtxt(inputs / "clean.csv", delimiter=",", skiprows=1) - 1


def read_text(folder, text, **options):
    path = folder / "table.csv"
    path.write_bytes(text.encode())
    return iv.read_samples(path, **options)


def rows_of(samples):
    return sorted(np.repeat(samples.spins, samples.counts, axis=0).tolist())


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("clean.csv", "1 is +1"),
        ("quoted-floats.csv", "1 is +1"),
        ("yes-no.csv", "'yes' is +1"),
        ("coded-1-2.csv", "2 is +1"),
        ("title-semicolons.csv", "1 is +1"),
        ("extra-columns.csv", "id, site and age"),
    ],
)
def test_awkward_tables_read_as_the_clean_one(inputs, clean, name, said):
    samples = iv.read_samples(inputs / name)
    assert samples.names == NAMES
    assert np.array_equal(samples.spins, clean)
    assert said in repr(samples)


@pytest.mark.parametrize("name", ["histogram.csv", "bit-strings.txt"])
def test_unnamed_layouts_hold_the_same_samples(inputs, clean, name):
    assert rows_of(iv.read_samples(inputs / name)) == sorted(clean.tolist())


def test_a_dimod_table_has_counts_and_no_energy_variable(inputs, clean):
    samples = iv.read_samples(inputs / "dimod-frame.csv")
    assert samples.names == ("0", "1", "4", "5", "12", "13")
    assert rows_of(samples) == sorted(clean[:, [2, 5, 1, 4, 0, 3]].tolist())


def test_orientation_is_asked_for(inputs, clean):
    with pytest.raises(iv.InputError, match=r"ambiguous.*`variables`"):
        iv.read_samples(inputs / "variables-as-rows.tsv")
    assert np.array_equal(
        iv.read_samples(inputs / "variables-as-rows.tsv", variables="rows").spins, clean
    )


def test_a_typo_is_located(inputs):
    with pytest.raises(iv.InputError, match="Column focus, line 252: the value 11"):
        iv.read_samples(inputs / "one-typo.csv")
    assert iv.read_samples(inputs / "one-typo.csv", missing=[11]).n_missing == 1
    assert iv.read_samples(inputs / "one-typo.csv", exclude="Focus").n_spins == 5


def test_constant_twin_and_rare_columns(inputs):
    fits = {
        name: iv.learn(iv.read_samples(inputs / f"{name}.csv"))
        for name in ("clean", "constant-column", "twin-columns", "rare-item")
    }
    assert "fever" in fits["constant-column"].caveats[0]
    assert fits["constant-column"].edges == fits["clean"].edges
    assert "mood = mood_again" in fits["twin-columns"].caveats[0]
    assert not fits["rare-item"].model.J[6].any()


def test_missing_cells_are_stated(inputs):
    samples = iv.read_samples(inputs / "r-row-names-na.csv")
    table = pd.read_csv(inputs / "r-row-names-na.csv", index_col=0)
    assert samples.names == NAMES
    assert f"Missing cells: {table.isna().sum().sum()}," in repr(samples)
    assert np.array_equal(samples.spins == 0, table.isna()) and iv.learn(samples).n_samples == 400
    assert f"used only {len(table.dropna())} of the 400" in iv.learn(samples, "rple").caveats[-1]


def test_real_tables(data):
    assert iv.read_samples(data / "adhd_symptoms/derived_ADHD.csv").spins.shape == (355, 19)
    votes = iv.read_samples(data / "house_votes_84/house-votes-84.data")
    assert votes.spins.shape == (435, 17)
    assert votes.n_missing == 392


@given(
    separator=st.sampled_from([",", ";", "\t", " ", "|", ", ", "  "]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(
        [[], ["Diary"], ["Sleep study, wave 2; final", ""], ["", "# exported 2020"]]
    ),
    header=st.booleans(),
    coding=st.sampled_from(
        [("0", "1"), ("-1", "+1"), ("No", "YES"), ("FALSE", "true"), ("0.0", "1.0"), ("1", "2")]
    ),
    gap=st.booleans(),
    trailing=st.booleans(),
)
def test_any_way_of_saving_gives_the_same_spins(
    tmp_path_factory, clean, separator, newline, title, header, coding, gap, trailing
):
    rows = [NAMES] * header + [[coding[int(spin > 0)] for spin in row] for row in clean[:40]]
    lines = [separator.join(row) + separator * trailing for row in rows]
    lines[9:9] = ["", separator * 5] * gap
    samples = read_text(tmp_path_factory.mktemp("saved"), newline.join(title + lines) + newline * 2)
    assert np.array_equal(samples.spins, clean[:40])
    assert samples.names == (NAMES if header else tuple(range(6)))


def test_numbered_and_commented_headers(tmp_path, clean):
    pd.DataFrame((clean[:, :3] > 0) * 1).to_csv(tmp_path / "pandas.csv", index=False)
    np.savetxt(tmp_path / "numpy.txt", clean, header=" ".join(NAMES))
    assert np.array_equal(iv.read_samples(tmp_path / "pandas.csv").spins, clean[:, :3])
    assert iv.read_samples(tmp_path / "numpy.txt").names == NAMES


@pytest.mark.parametrize("header", ["", "sex,smoker,group\n"])
@pytest.mark.parametrize("n_first", [1, 30])
@pytest.mark.parametrize(
    ("a", "b"), [("female,current,case", "male,never,control"), ("2,2,1", "1,1,2")]
)
def test_a_sorted_table_loses_no_row(tmp_path, header, n_first, a, b):
    samples = read_text(tmp_path, header + f"{a}\n" * n_first + f"{b}\n" * 250 + f"{a}\n" * 9)
    assert samples.n_samples == n_first + 259
    assert samples.names == (("sex", "smoker", "group") if header else (0, 1, 2))


@pytest.mark.parametrize(
    ("header", "names", "options"),
    [
        ("0,1,4", "014", {}),
        (",0,1,2", "012", {}),
        ('a,"b\nb",c', ["a", "b\nb", "c"], {}),
        ("1,0,-1", ["1", "0", "-1"], {"header": True}),
    ],
)
def test_unusual_headers(tmp_path, clean, header, names, options):
    rows = [
        ",".join([str(k)] * header.startswith(",") + [str(int(spin > 0)) for spin in row[:3]])
        for k, row in enumerate(clean)
    ]
    samples = read_text(tmp_path, "\n".join([header, *rows]), **options)
    assert samples.names == tuple(names)
    assert np.array_equal(samples.spins, clean[:, :3])


def test_ids_times_and_variables_are_not_counts(tmp_path):
    rng = np.random.default_rng(0)
    spins = rng.choice([-1, 1], (300, 30))
    for first in (10 * np.arange(1, 301), rng.permutation(300) + 1):
        np.savetxt(tmp_path / "table.txt", np.column_stack([first, spins]), "%d")
        assert iv.read_samples(tmp_path / "table.txt").n_samples == 300
    assert iv.Samples(pd.DataFrame({"count": spins[:, 0] > 0, "b": spins[:, 1]})).spins.shape == (
        300,
        2,
    )
    pd.DataFrame({"freq": rng.integers(1, 3, 300), "a": spins[:, 0]}).to_csv(
        tmp_path / "freq.csv", index=False
    )
    with pytest.raises(iv.InputError, match="Column freq may count"):
        iv.read_samples(tmp_path / "freq.csv")


def test_compressed_files(tmp_path, inputs, clean):
    with zipfile.ZipFile(tmp_path / "mac.ZIP", "w") as archive:
        archive.write(inputs / "clean.csv", "data/clean.csv")
        archive.writestr("__MACOSX/data/._clean.csv", b"\0")
    (tmp_path / "clean.csv.gz").write_bytes(gzip.compress((inputs / "clean.csv").read_bytes()))
    for name in ("mac.ZIP", "clean.csv.gz"):
        assert np.array_equal(iv.read_samples(tmp_path / name).spins, clean)
    (tmp_path / "cut.gz").write_bytes((tmp_path / "clean.csv.gz").read_bytes()[:-30])
    with pytest.raises(iv.InputError, match="damaged"):
        iv.read_samples(tmp_path / "cut.gz")


def test_counts_are_taken_only_where_they_are_certain(tmp_path):
    assert read_text(tmp_path, "1,1,-1\n1,-1,1\n7,1,1\n").counts.tolist() == [1, 1, 7]
    assert read_text(tmp_path, "1,1,-1\n2,-1,1\n3,1,1\n").n_samples == 3  # a running index
    assert read_text(tmp_path, "a,b,Count\n0,1,4\n1,1,9\n1,0,2\n").n_samples == 15
    repeated = "5,1,-1\n9,1,-1\n7,-1,1\n"
    with pytest.raises(iv.InputError, match="Column 0 may count the rows"):
        read_text(tmp_path, repeated)
    assert read_text(tmp_path, repeated, counts=0).n_samples == 21
    assert read_text(tmp_path, repeated, counts=False).n_samples == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "No rows"),
        ("a,a\n0,1\n1,0\n", "repeated: a"),
        ("a,b\n0,1\n1,0\n1,1\n1,0,1\n0,0\n0,1\n", "Line 5 has 3 cells"),
        ("a,b,count\n0,1,2\n1,0,2.5\n1,1,3\n", "line 3: a count"),
        ("5,1,1\n9,1,-1\nx,-1,1\n2,-1,-1\n", "line 3: a count"),
        ("0101\n1100\n110\n0000\n", "Line 3 has 3 bits"),
        ("a\0b\0", "not utf-8 text"),
    ],
)
def test_broken_files_are_explained(tmp_path, text, message):
    with pytest.raises(iv.InputError, match=message):
        read_text(tmp_path, text)


@pytest.mark.parametrize("format", ["table", "lanl"])
@pytest.mark.parametrize("n_spins", [3, 40])
def test_written_samples_read_back(tmp_path, format, n_spins):
    samples = iv.sample(iv.models.tree(n_spins, seed=1), 200, seed=1)
    iv.io.write_samples(samples, tmp_path / "samples.csv", format)
    assert rows_of(iv.read_samples(tmp_path / "samples.csv")) == rows_of(samples)


def test_names_stay_text_in_a_spreadsheet(tmp_path, inputs):
    iv.io.write_model(iv.learn(iv.read_samples(inputs / "odd-names.csv")), tmp_path / "fit.csv")
    assert list(pd.read_csv(tmp_path / "fit.csv").spin_1[:6]) == [
        "'=1+1",
        "<b>mood</b>",
        "énergie",
        "集中",
        "a,b",
        "'@home",
    ]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_table, path, **_options):
        path.write_bytes(b"half")
        raise OSError("disk full")

    (tmp_path / "fit.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(OSError, match="disk full"):
        iv.io.write_model(iv.models.tree(3), tmp_path / "fit.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
