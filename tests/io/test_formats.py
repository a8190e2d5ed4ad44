"""Every format other than text, and the limits on a file."""

import gzip
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pytest
from savers import SAVERS

import isingviz as iv
from isingviz.io.read.formats import READERS


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_spins_and_a_damaged_one_says_so(name, table, clean, tmp_path):
    path = tmp_path / name
    SAVERS[name](path, table)
    samples = iv.read_samples(path)
    assert np.array_equal(samples.spins, clean)
    names = tuple(table.rename(columns=str.upper) if name.endswith("por") else table)
    is_array = name.endswith(("npy", "npz", "mat"))
    assert samples.names == (tuple(range(6)) if is_array else names)

    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 - 1])
    with pytest.raises(iv.InputError, match="damaged"):
        iv.read_samples(path)


@pytest.mark.parametrize("suffix", READERS)
def test_text_under_the_name_of_another_format_is_refused(suffix, table, tmp_path):
    path = tmp_path / f"table{suffix}"
    table.to_csv(path, index=False)
    with pytest.raises(iv.InputError, match=path.name):
        iv.read_samples(path)


def test_dimod_json_holds_the_same_samples_as_its_table(inputs):
    saved = iv.read_samples(inputs / "dimod-sampleset.json").merged()
    frame = iv.read_samples(inputs / "dimod-frame.csv").merged()
    assert saved.names == (0, 1, 4, 5, 12, 13)
    assert np.array_equal(saved.spins, frame.spins)
    assert np.array_equal(saved.counts, frame.counts)


def test_real_matlab_and_dwisc_files(data):
    path = data / "spikes_sample16/sample_data.mat"
    for given, asked in (({}, ["spk", "stim"]), ({"array": "spk"}, ["columns", "rows"])):
        with pytest.raises(iv.Question) as question:
            iv.read_samples(path, **given)
        assert sorted(question.value.choices) == asked
    assert iv.read_samples(path, array="spk", variables="rows").spins.shape == (104_000, 16)
    for size in (15, 50):
        path = data / f"spikes_maxent_toolbox/example{size}.mat"
        with pytest.raises(iv.Question, match="`variables`"):
            iv.read_samples(path)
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
    for corner in ("A1", "XFD1", "A1048576"):
        book.active[corner] = 1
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
    command = [sys.executable, "-c", program, *tmp_path.iterdir()]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert len(lines) == 6
    assert all("Files are limited to" in line for line in lines)
