"""Delimited text: separators, titles, headers, compression, and what is wrong with a file."""

import gzip
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import isingviz as iv
from isingviz.io.read.formats import blocks

NAMES = ("sleep", "mood", "energy", "focus", "worry", "appetite")
FIVE_WORD_TITLE = ["Sleep study, wave 2; final", ""]
TITLES = [[], ["Diary"], FIVE_WORD_TITLE, ["", "# exported 2020"]]
CODINGS = [("0", "1"), ("-1", "+1"), ("No", "YES"), ("FALSE", "true"), ("0.0", "1.0"), ("1", "2")]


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
    assert np.array_equal(samples.spins == 0, table.isna())
    assert iv.learn(samples).n_samples == 400
    assert f"used only {len(table.dropna())} of the 400" in iv.learn(samples, "rple").caveats[-1]


def test_real_tables(data):
    assert iv.read_samples(data / "adhd_symptoms/derived_ADHD.csv").spins.shape == (355, 19)
    votes = iv.read_samples(data / "house_votes_84/house-votes-84.data")
    assert votes.spins.shape == (435, 17)
    assert votes.n_missing == 392


@given(
    separator=st.sampled_from([",", ";", "\t", " ", "|", ", ", "  "]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(TITLES),
    header=st.booleans(),
    coding=st.sampled_from(CODINGS),
    gap=st.booleans(),
    trailing=st.booleans(),
)
def test_any_way_of_saving_gives_the_same_spins(
    tmp_path_factory, clean, separator, newline, title, header, coding, gap, trailing
):
    rows = [[coding[int(spin > 0)] for spin in row] for row in clean[:40]]
    if header:
        rows.insert(0, NAMES)
    ending = separator if trailing else ""
    lines = [separator.join(row) + ending for row in rows]
    if gap:
        lines[9:9] = ["", separator * 5]
    path = tmp_path_factory.mktemp("saved") / "table.csv"
    path.write_bytes(newline.join([*title, *lines, "", ""]).encode())
    samples = iv.read_samples(path)
    assert np.array_equal(samples.spins, clean[:40])
    assert samples.names == (NAMES if header else tuple(range(6)))


def test_a_title_of_one_word_fewer_than_the_columns_is_no_header(read_text, table):
    rows = table.to_csv(sep=" ", header=False, index=False)
    assert read_text("\n".join([*FIVE_WORD_TITLE, rows])).names == tuple(range(6))


def test_numbered_and_commented_headers(tmp_path, clean):
    pd.DataFrame((clean[:, :3] > 0).astype(int)).to_csv(tmp_path / "pandas.csv", index=False)
    np.savetxt(tmp_path / "numpy.txt", clean, header=" ".join(NAMES))
    assert np.array_equal(iv.read_samples(tmp_path / "pandas.csv").spins, clean[:, :3])
    assert iv.read_samples(tmp_path / "numpy.txt").names == NAMES


def test_a_commented_header_may_be_short(read_text):
    samples = read_text("# ,a,b,\n1,0,1,1,\n2,1,0,1,\n3,1,1,0,\n4,0,0,0,\n")
    assert samples.spins.shape == (4, 3)


@pytest.mark.parametrize("header", ["", "sex,smoker,group\n"])
@pytest.mark.parametrize("n_first", [1, 30])
@pytest.mark.parametrize(
    ("a", "b"), [("female,current,case", "male,never,control"), ("2,2,1", "1,1,2")]
)
def test_a_sorted_table_loses_no_row(read_text, header, n_first, a, b):
    samples = read_text(header + f"{a}\n" * n_first + f"{b}\n" * 250 + f"{a}\n" * 9)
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
def test_unusual_headers(read_text, clean, table, header, names, options):
    has_index = header.startswith(",")
    rows = table.iloc[:, :3].to_csv(header=False, index=has_index)
    samples = read_text(f"{header}\n{rows}", **options)
    assert samples.names == tuple(names)
    assert np.array_equal(samples.spins, clean[:, :3])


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["Schlafstörung", "fièvre", "sueño", "søvn", "µV €"])
def test_usual_encodings_need_no_option(encoding, name, table, clean, tmp_path):
    path = tmp_path / "a.csv"
    table.rename(columns={"energy": name}).to_csv(path, index=False, encoding=encoding)
    samples = iv.read_samples(path)
    assert samples.names[2] == name
    assert np.array_equal(samples.spins, clean)
    assert ("`encoding`" in repr(samples)) == (encoding == "cp1252")


def test_valid_utf8_wins_even_if_it_looks_garbled(read_text):
    assert read_text("Ã©¤§,b\n0,1\n1,0\n1,1\n").names[0] == "Ã©¤§"


def test_the_first_accent_may_lie_far_down(tmp_path):
    text = "a,site\n" + "0,Bern\n1,Bern\n" * 5000 + "1,Zürich\n"
    (tmp_path / "a.csv").write_text(text, "cp1252")
    assert iv.read_samples(tmp_path / "a.csv").variables[1].levels == ("bern", "zürich")


def test_another_encoding_is_asked_for(table, tmp_path):
    path = tmp_path / "a.csv"
    names = ["睡眠", "気分", "集中", "不安", "食欲", "活力"]
    table.set_axis(names, axis=1).to_csv(path, index=False, encoding="cp932")
    with pytest.raises(iv.Question, match="`encoding`"):
        iv.read_samples(path)
    assert list(iv.read_samples(path, encoding="cp932").names) == names


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "No rows"),
        ("a,a\n0,1\n1,0\n", "repeated: a"),
        ("a,a,b\n0,,1\n1,0,0\n1,1,0\n", "repeated: a"),
        ("a,b\n0,1\n1,0\n1,1\n1,0,1\n0,0\n0,1\n", "Line 5 has 3 cells"),
        ("a,b\n1,0,1\n1,0\n1,1\n0,0\n0,1\n", "Line 2 has 3 cells, where the table has 2"),
        ("a,b\n1,0,,\n1,0\n1,1\n0,0\n0,1\n", "Line 2 has 4 cells, where the table has 2"),
        ("a b\n 1\t0 1\n1 0\n1 1\n0 0\n0 1\n", "Line 2 has 3 cells, where the table has 2"),
        ('a,b\n"1","0","1"\n1,0\n1,1\n0,0\n0,1\n', "Line 2 has 3 cells, where the table has 2"),
        ('a,b\n0,1\n1,0\n1,1\n0,0\n0,"1\n', "Line 6 has an open quote"),
        ("a b c\n" + "1 0 NA\n0 1 1\n0 0 0\n" * 3 + "1  0\n", "Line 11 has fewer than 3"),
        ("a,b,count\n0,1,2\n1,0,2.5\n1,1,3\n", "line 3: a count"),
        ("5,1,1\n9,1,-1\nx,-1,1\n2,-1,-1\n", "line 3: a count"),
        ("0101\n1100\n110\n0000\n", "Line 3 has 3 bits"),
        ("\0\1\2\0\0\0\7", "holds NUL bytes"),
    ],
)
def test_broken_files_are_explained(read_text, text, message):
    with pytest.raises(iv.InputError, match=message):
        read_text(text)


@pytest.mark.filterwarnings("error")
def test_the_first_row_alone_may_end_in_a_separator(read_text):
    samples = read_text("a,b\n1,0,\n0,1\n1,1\n0,0\n")
    assert samples.spins.tolist() == [[1, -1], [-1, 1], [1, 1], [-1, -1]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("position", range(10, 22))
def test_a_long_row_is_refused_wherever_a_block_begins(read_text, monkeypatch, position):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 32)
    rows = ["0,1", "1,0"] * 20
    rows[position] = "1,0,1"
    with pytest.raises(iv.InputError, match="cells, where the table has 2 columns"):
        read_text("\n".join(["a,b", *rows]))


@pytest.mark.filterwarnings("error")
def test_a_word_far_down_a_column_of_numbers_gives_no_warning(read_text):
    samples = read_text("a,b\n" + "0,1\n1,0\n" * 300_000 + "?,1\n")
    assert samples.n_samples == 600_001
    assert samples.n_missing == 1


def test_parsing_leaves_the_warning_filters_to_other_threads(read_text, monkeypatch):
    """A filter that another thread sets during a read is neither hidden by it nor undone."""
    read_csv = pd.read_csv
    before = list(warnings.filters)
    during = []

    def read_csv_beside_another_thread(*arguments, **options):
        during.append(list(warnings.filters))
        warnings.filterwarnings("ignore", message="from another thread")
        return read_csv(*arguments, **options)

    monkeypatch.setattr(pd, "read_csv", read_csv_beside_another_thread)
    read_text("a,b\n0,1\n1,0\n1,1\n")
    assert during == [before]
    assert warnings.filters[1:] == before
    assert warnings.filters[0][1].pattern == "from another thread"
