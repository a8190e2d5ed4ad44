import gzip
import json
import subprocess
import sys
import zipfile

import dimod
import h5py
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io, sparse

import isingviz as iv
from isingviz.cli import main


@pytest.fixture(scope="module")
def table(inputs):
    return pd.read_csv(inputs / "clean.csv")


def save_hdf5(path, table):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["trial/raster"], file["rate"] = table.to_numpy(np.uint8).T, [[20.0]]


def save_sparse_hdf5(path, table):
    matrix = sparse.csc_array(table.to_numpy(float))
    with h5py.File(path, "w") as file:
        file["s/data"], file["s/ir"], file["s/jc"] = (
            matrix.data,
            matrix.indices.astype("u8"),
            matrix.indptr.astype("u8"),
        )
        file["s"].attrs["MATLAB_sparse"] = len(table)


def save_sheet_as_typed(path, table):
    book = openpyxl.Workbook()
    book.create_sheet("Empty")
    rows = [[None, *("Yes" if cell else "no" for cell in row)] for row in table.to_numpy()]
    for row in [["Sleep diary, 2026"], [], [None, *table.columns], *rows[:7], [], *rows[7:]]:
        book.worksheets[0].append(row)
    book.save(path)


SAVERS = {
    "plain.xlsx": lambda path, table: (table > 0).to_excel(path),
    "typed.XLSX": save_sheet_as_typed,
    "a.parquet": lambda path, table: table.to_parquet(path),
    "a.npy": lambda path, table: np.save(path, table.to_numpy(float)),
    "a.npz": lambda path, table: np.savez_compressed(
        path, spins=table.to_numpy(bool), times=np.arange(400)
    ),
    "v5.mat": lambda path, table: io.savemat(
        path, {"spikes": table.to_numpy(), "dt": 0.02, "note": "text"}
    ),
    "sparse.mat": lambda path, table: io.savemat(
        path, {"spikes": sparse.csc_array(table.to_numpy(float))}
    ),
    "struct.mat": lambda path, table: io.savemat(
        path, {"data": {"spikes": table.to_numpy(), "dt": 0.02}}
    ),
    "v73.mat": save_hdf5,
    "sparse73.mat": save_sparse_hdf5,
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_spins_and_a_damaged_one_says_so(name, table, tmp_path):
    SAVERS[name](path := tmp_path / name, table)
    samples = iv.read_samples(path)
    assert np.array_equal(samples.spins, 2 * table - 1)
    assert samples.names == (
        tuple(table) if name.lower().endswith(("xlsx", "parquet")) else tuple(range(6))
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(iv.InputError, match="damaged"):
        iv.read_samples(path)


def test_dimod_json_holds_the_same_samples_as_its_table(inputs):
    saved, frame = (
        iv.read_samples(inputs / name).merged()
        for name in ("dimod-sampleset.json", "dimod-frame.csv")
    )
    assert saved.names == (0, 1, 4, 5, 12, 13)
    assert np.array_equal(saved.spins, frame.spins) and np.array_equal(saved.counts, frame.counts)


def test_real_matlab_and_dwisc_files(data):
    path = data / "spikes_sample16/sample_data.mat"
    for given, asked in (({}, ["spk", "stim"]), ({"array": "spk"}, ["columns", "rows"])):
        with pytest.raises(iv.Question) as question:
            iv.read_samples(path, **given)
        assert sorted(question.value.choices) == asked
    assert iv.read_samples(path, array="spk", variables="rows").spins.shape == (104_000, 16)
    for size in (15, 50):
        with pytest.raises(iv.Question, match="`variables`"):
            iv.read_samples(path := data / f"spikes_maxent_toolbox/example{size}.mat")
        assert iv.read_samples(path, variables="rows").spins.shape == (40_000, size)
    reads = iv.read_samples(data / "dwisc_2000q/ran1_1_is_2.json")
    assert (reads.n_samples, reads.n_spins, reads.names[-1]) == (25_000, 32, 143)
    assert iv.read_samples(data / "adhd_symptoms/derived_ADHD.csv", group="group").n_spins == 18


def test_pickled_arrays_are_not_loaded(tmp_path):
    values = np.array([[0, {}], [1, {}], [1, {}]], object)
    np.save(tmp_path / "a.npy", values)
    np.savez(tmp_path / "a.npz", values)
    for name in ("a.npy", "a.npz"):
        with pytest.raises(iv.InputError, match=r"(?i)object"):
            iv.read_samples(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_asked_for(encoding, table, tmp_path):
    table.rename(columns={"energy": "énergie"}).to_csv(
        tmp_path / "a.csv", index=False, encoding=encoding
    )
    with pytest.raises(iv.Question, match="`encoding`"):
        iv.read_samples(tmp_path / "a.csv")
    assert iv.read_samples(tmp_path / "a.csv", encoding=encoding).names[2] == "énergie"


def test_numbers_are_cut_on_request(tmp_path):
    rows = [
        "id;score;likert;sex",
        *(f"{k + 1};{k},5;{min(k, 3) if k != 1 else -99};{'mf'[k % 2]}" for k in range(12)),
    ]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    samples = iv.read_samples(tmp_path / "a.csv", binarise="median", missing=-99)
    assert (
        samples.names == ("score", "likert", "sex")
        and "score (6) and likert (2)" in samples.notes[0]
    )
    assert samples.spins[:, :2].T.tolist() == [[-1] * 6 + [1] * 6, [-1, 0, -1] + [1] * 9]
    np.savetxt(tmp_path / "b.txt", values := np.random.default_rng(1).normal(size=(50, 3)))
    with pytest.raises(iv.Question, match="`header`"):
        iv.read_samples(tmp_path / "b.txt", binarise=0)
    assert np.array_equal(
        iv.read_samples(tmp_path / "b.txt", binarise=0, header=False).spins, np.sign(values)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Time (s),unit\n0.3,a\n0.05,b\n0.07,b\n0.1,a\n0.31,b\n",
        "a\tb\n0.1\t0.05\n0.3\t0.07\n\t0.31\n",
    ],
)
def test_spike_times_are_binned(text, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    samples = iv.read_samples(tmp_path / "a.csv", bin_width=0.1)
    assert samples.names == ("a", "b") and samples.spins.T.tolist() == [
        [-1, 1, -1, 1],
        [1, -1, -1, 1],
    ]
    with pytest.raises(iv.InputError, match="limited"):
        iv.read_samples(tmp_path / "a.csv", bin_width=1e-12)


def test_a_group_splits_the_rows_whatever_its_letter_case(table, tmp_path):
    table.assign(Arm=["Drug", "placebo", "DRUG ", ""] * 100).to_csv(tmp_path / "a.csv", index=False)
    samples = iv.read_samples(tmp_path / "a.csv", group="arm")
    assert (
        samples.spins.shape == (400, 6)
        and list(samples.groups) == ["Drug", "placebo"]
        and "100 rows" in samples.caveats[0]
    )
    assert np.array_equal(samples.groups["Drug"].spins, samples.spins[::2])


def test_files_past_the_limits_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(b"0,1\n" * 2**20) * 60)
    (tmp_path / "bytes.csv.gz").write_bytes(gzip.compress((b"0," * 511 + b"1\n") * 2**14) * 140)
    (tmp_path / "wide.csv").write_text(("0,1," * 150_000 + "0\n") * 3)
    with (
        zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive,
        archive.open("a.npy", "w") as member,
    ):
        np.lib.format.write_array_header_1_0(
            member, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4)}
        )
    with h5py.File(tmp_path / "huge.mat", "w") as file:
        file.create_dataset("a", (100, 10**8), "u1", chunks=True)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1"], book.active["A1048576"] = 1, 0, 1
    book.save(tmp_path / "far.xlsx")
    program = """
import resource, sys, isingviz as iv
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
for path in sys.argv[1:]:
    try:
        iv.read_samples(path)
    except iv.InputError as error:
        print(error)
"""
    lines = subprocess.check_output(
        [sys.executable, "-c", program, *tmp_path.iterdir()], text=True
    ).splitlines()
    assert len(lines) == 6 and all("Files are limited to" in line for line in lines)


@pytest.mark.parametrize(
    ("method", "options"), [("auto", {"order": 3}), ("rise", {"threshold": 0.1}), ("chow-liu", {})]
)
def test_a_saved_fit_loads_back_whole(method, options, table, tmp_path):
    fit = iv.learn(iv.Samples(table, names=["=a", 2, ("q", 1), "é", "<b>", 0.5]), method, **options)
    iv.io.save_fit(fit, tmp_path / "fit.json")
    loaded = iv.io.load_fit(tmp_path / "fit.json")
    for name, value in vars(fit).items():
        dense = [
            each.toarray() if sparse.issparse(each) else each
            for each in (value, getattr(loaded, name))
        ]
        assert np.array_equal(*dense) if isinstance(dense[0], np.ndarray) else dense[0] == dense[1]


def test_the_zero_one_coding_is_the_same_distribution():
    model = iv.Model({(0,): 0.3, (0, 1): -0.5, (1, 2, 3): 0.7})
    states = np.indices([2] * 4).reshape(4, -1).T
    sums = [
        sum(value * values[:, term].prod(axis=1) for term, value in terms.items())
        for values, terms in ((2 * states - 1, model.terms), (states, iv.io.zero_one_terms(model)))
    ]
    assert np.ptp(sums[0] - sums[1]) < 1e-12


def test_the_command_writes_every_format(inputs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = str(inputs / "odd-names.csv")
    for options in (
        "-o f.json",
        "-o g.graphml",
        "-o b.json --format bqm",
        "-o e.csv --bootstrap 20",
        "-o r.html --group énergie",
    ):
        assert main(["fit", source, *options.split()]) == 0
    fit = iv.learn(iv.read_samples(source))
    assert (
        iv.io.load_fit("f.json").model
        == fit.model
        == iv.models.from_graph(nx.read_graphml("g.graphml"))
    )
    bqm, (i, j) = (
        dimod.BQM.from_serializable(json.loads((tmp_path / "b.json").read_text())),
        fit.edges[0],
    )
    assert bqm.quadratic[fit.model.names[i], fit.model.names[j]] == -fit.model[i, j]
    edges = pd.read_csv("e.csv")
    assert len(edges) == len(fit.edges) and edges.stability[0] == 1 and "'=1+1" in set(edges.spin_1)
    report = (tmp_path / "r.html").read_text()
    assert (
        "&lt;b&gt;mood" in report
        and "<b>mood" not in report
        and "Westfall" in report
        and "Besag" in report
    )
    assert "permutations" in capsys.readouterr().out


def test_copy_as_python_repeats_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, namespace = iv.views.YourData(example="votes", resamples=4, check=False), {}
    exec(page.python(), namespace)
    assert (
        namespace["analysis"].edges.equals(page.analysis.edges)
        and (tmp_path / "report.html").exists()
    )


def test_a_saved_index_is_no_neuron_and_an_id_is_not_cut(tmp_path):
    rng = np.random.default_rng(1)
    pd.DataFrame(
        {unit: pd.Series(np.sort(rng.uniform(0, 10, 50 + k))) for k, unit in enumerate("ab")}
    ).to_csv(tmp_path / "a.csv")
    assert iv.read_samples(tmp_path / "a.csv", bin_width=0.1).names == ("a", "b")
    items = {
        "who": 1001 + 3 * np.arange(40),
        "wide": rng.integers(1, 6, 40),
        "high": rng.integers(4, 6, 40),
    }
    pd.DataFrame(items).to_csv(tmp_path / "b.csv", index=False)
    samples = iv.read_samples(tmp_path / "b.csv", binarise=3)
    assert samples.names == ("wide", "high") and (samples.spins[:, 1] == 1).all()


def test_ticked_boxes_are_asked_about_and_keep_their_empty_rows(table, tmp_path):
    table = table[table.any(axis=1).cummax() & table.any(axis=1)[::-1].cummax()]
    table.map(["", "x"].__getitem__).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(iv.Question, match="`blank`"):
        iv.read_samples(tmp_path / "a.csv")
    assert np.array_equal(iv.read_samples(tmp_path / "a.csv", blank="no").spins, 2 * table - 1)
    assert not iv.learn(table.replace(0, np.nan)).edges


@pytest.mark.parametrize(
    "words",
    [("Unchecked", "Checked"), ("incorrect", "correct"), ("Nein", "Ja"), ("not met", "met")],
)
def test_a_negated_word_is_minus_one(words, table):
    assert np.array_equal(iv.Samples(table.map(words.__getitem__)).spins, 2 * table - 1)


def test_counts_under_other_names_and_beside_bit_strings(tmp_path):
    merged = iv.sample(iv.models.lattice(4, 5, coupling=0.6), 5000, seed=1).merged()
    table, path = pd.DataFrame(merged.spins).add_prefix("q"), tmp_path / "a.csv"
    for column, message in (
        ({"times": merged.counts}, "may count"),
        ({"p": merged.counts / 5000}, "shares"),
    ):
        table.assign(**column).to_csv(path, index=False)
        with pytest.raises(iv.InputError, match=message):
            iv.read_samples(path)
    path.write_text("state,count\n011,37\n000,5\n101,1\n")
    samples = iv.read_samples(path)
    assert samples.spins.tolist() == [
        [-1, 1, 1],
        [-1, -1, -1],
        [1, -1, 1],
    ] and samples.counts.tolist() == [37, 5, 1]


def test_nothing_shifts_between_columns(tmp_path):
    (tmp_path / "a.txt").write_text("a b c\n" + "1 0 NA\n0 1 1\n0 0 0\n" * 3 + "1  0\n")
    with pytest.raises(iv.InputError, match="Line 11 has fewer than 3"):
        iv.read_samples(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text("1,0,1\n0,1,1\n0,0,0\n1,1,0\n")
    assert iv.read_samples(tmp_path / "a.txt", exclude=1).names == (0, 2)
