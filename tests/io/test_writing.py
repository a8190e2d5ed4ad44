"""Models and samples as files."""

import bz2
import gzip
import io
import lzma
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest

import isingviz as iv
from isingviz.io.files import atomic
from isingviz.io.write.formats import MODEL_FORMATS, SAMPLE_FORMATS

WITH_TRIPLE = iv.Model({(0,): 0.3, (0, 1): -0.5, (1, 2, 3): 0.7})


def rows_of(samples):
    return sorted(np.repeat(samples.spins, samples.counts, axis=0).tolist())


@pytest.mark.parametrize("format", SAMPLE_FORMATS)
@pytest.mark.parametrize("n_spins", [3, 40])
def test_written_samples_read_back(tmp_path, format, n_spins):
    samples = iv.sample(iv.models.tree(n_spins, seed=1), 200, seed=1)
    iv.io.write_samples(samples, tmp_path / "samples.csv", format)
    assert rows_of(iv.read_samples(tmp_path / "samples.csv")) == rows_of(samples)


def test_gaps_go_into_a_table_but_not_into_a_histogram(tmp_path):
    cells = [[1, np.nan], [0, 1], [1, 0]]
    iv.io.write_samples(cells, tmp_path / "samples.csv")
    assert (tmp_path / "samples.csv").read_text() == "s0,s1\n1,\n-1,1\n1,-1\n"
    with pytest.raises(iv.InputError, match="missing cells"):
        iv.io.write_samples(cells, tmp_path / "samples.csv", "lanl")


@pytest.mark.parametrize("format", MODEL_FORMATS)
def test_a_format_holds_a_larger_term_or_refuses_it(tmp_path, format):
    path = tmp_path / "model.txt"
    if MODEL_FORMATS[format].pairs_only:
        with pytest.raises(iv.InputError, match="pairs only"):
            iv.io.write_model(WITH_TRIPLE, path, format)
        assert not path.exists()
    else:
        iv.io.write_model(WITH_TRIPLE, path, format)
        assert "0.7" in path.read_text()


def test_an_edge_table_with_a_larger_term_serves_as_a_structure(tmp_path):
    iv.io.write_model(WITH_TRIPLE, tmp_path / "edges.csv", "edges")
    structure = iv.io.read_structure(tmp_path / "edges.csv")
    terms = {frozenset(structure.names[spin] for spin in term) for term in structure.terms}
    assert terms == {frozenset("01"), frozenset("123")}


def test_names_stay_text_in_a_spreadsheet(tmp_path, inputs):
    iv.io.write_model(iv.learn(iv.read_samples(inputs / "odd-names.csv")), tmp_path / "fit.csv")
    written = list(pd.read_csv(tmp_path / "fit.csv").spin_1[:6])
    assert written == ["'=1+1", "<b>mood</b>", "énergie", "集中", "a,b", "'@home"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_table, file, **_options):
        file.write(b"half")
        raise OSError("disk full")

    (tmp_path / "fit.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(OSError, match="disk full"):
        iv.io.write_model(iv.models.tree(3), tmp_path / "fit.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_zero_one_coding_is_the_same_distribution():
    def log_weights(states, terms):
        return sum(value * states[:, term].prod(axis=1) for term, value in terms.items())

    bits = np.indices([2] * 4).reshape(4, -1).T
    from_spins = log_weights(2 * bits - 1, WITH_TRIPLE.terms)
    from_bits = log_weights(bits, iv.io.zero_one_terms(WITH_TRIPLE))
    assert np.ptp(from_spins - from_bits) < 1e-12


def test_copy_as_python_repeats_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = iv.views.YourData(example="votes", resamples=4, check=False)
    namespace = {}
    exec(page.python(), namespace)
    assert namespace["analysis"].edges.equals(page.analysis.edges)
    assert (tmp_path / "report.html").exists()


def test_the_columns_that_describe_rows_read_back_with_the_same_options(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 2, (60, 2)), columns=["a", "b"]).assign(
        site=rng.choice(["north", "South", "NA"], 60),
        age=np.append(rng.uniform(-5, 80, 59), np.nan),
        sex=rng.choice(["f", "m"], 60),
        w=rng.uniform(1, 2, 60),
        person=np.repeat(list("uvwxyz"), 10),
    )
    table.to_csv(tmp_path / "first.csv", index=False)
    options = {"group": "site", "weights": "w", "cluster": "person", "series": "person"}
    first = iv.read_samples(tmp_path / "first.csv", covariates=["age", "sex"], **options)
    iv.io.write_samples(first, tmp_path / "again.csv")
    again = iv.read_samples(tmp_path / "again.csv", covariates=["age", "sex"], **options)
    assert list(pd.read_csv(tmp_path / "again.csv")) == list(table)
    assert again.rows.group.labels == ("north", "South")
    assert np.array_equal(again.rows.group.codes, first.rows.group.codes)
    assert np.allclose(again.rows.weights, table.w, rtol=1e-14)
    assert np.array_equal(again.rows.cluster, np.arange(60) // 10)
    assert np.array_equal(again.rows.series, np.arange(60) // 10)
    pd.testing.assert_frame_equal(again.covariates, first.covariates)


def test_categories_stay_categories_and_labels_stay_text(tmp_path):
    spins = np.random.default_rng(0).integers(0, 2, (12, 2))
    dose = pd.Categorical([1, 2, 5] * 4)
    samples = iv.Samples(spins, group=["=A1", "-1"] * 6, covariates={"dose": dose})
    iv.io.write_samples(samples, tmp_path / "s.csv")
    again = iv.read_samples(tmp_path / "s.csv", group="group", covariates=["dose"])
    assert list(again.groups) == ["-1", "'=A1"]
    assert again.covariates.dose.cat.codes.tolist() == dose.codes.tolist()


def test_no_role_is_lost_in_silence(tmp_path):
    spins = np.random.default_rng(0).integers(0, 2, (12, 2))
    with pytest.raises(iv.InputError, match="no place for the samples' group"):
        iv.io.write_samples(iv.Samples(spins, group=[0, 1] * 6), tmp_path / "s.csv", "lanl")
    clashing = iv.Samples(spins, names=["a", "group"], group=[0, 1] * 6)
    with pytest.raises(iv.InputError, match="Two columns would be named group"):
        iv.io.write_samples(clashing, tmp_path / "s.csv")


@pytest.mark.parametrize(
    ("name", "unpack", "separator"),
    [
        ("t.csv", bytes, ","),
        ("t.TSV", bytes, "\t"),
        ("t.tsv.gz", gzip.decompress, "\t"),
        ("t.csv.bz2", bz2.decompress, ","),
        ("t.tab.XZ", lzma.decompress, "\t"),
        ("t.tsv.zip", lambda data: zipfile.ZipFile(io.BytesIO(data)).read("t.tsv"), "\t"),
    ],
)
def test_a_table_is_separated_and_compressed_as_its_name_says(tmp_path, name, unpack, separator):
    iv.io.write_model(WITH_TRIPLE, tmp_path / name)
    data = (tmp_path / name).read_bytes()
    assert unpack(data).decode().split(separator)[:2] == ["term", "spin_1"]
    assert b"isingviz" not in data  # as the temporary file is called


@pytest.mark.parametrize("name", ["x.svg", "x.xlsx", "x.rds", "x.html", "x.tar.gz", "x.json.gz"])
def test_every_writer_refuses_a_name_that_promises_something_else(tmp_path, name):
    model = iv.models.tree(3)
    writers = [partial(iv.io.write_model, model, format=format) for format in MODEL_FORMATS]
    writers += [partial(iv.io.save_fit, iv.Fit.of(model)), partial(iv.io.write_samples, [[1, -1]])]
    for write in writers:
        with pytest.raises(iv.InputError, match="choose a name that ends in"):
            write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_file_is_written_beside_its_place_with_ordinary_permissions(tmp_path):
    ordinary = tmp_path / "ordinary"
    ordinary.touch()
    path = tmp_path / "new.csv"
    with atomic(path) as temporary:
        assert temporary.parent == tmp_path
    assert path.stat().st_mode == ordinary.stat().st_mode
    path.chmod(0o600)
    with atomic(path) as temporary:
        assert temporary.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.iterdir()) == [path, ordinary]
