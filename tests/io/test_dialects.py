"""Random tables, saved in random dialects, read back the same or name what is wrong."""

import csv
import gzip
import io
import json
from typing import NamedTuple

import numpy as np
import pytest

import isingviz as iv

CODINGS = [
    ("0", "1"),
    ("-1", "+1"),
    ("1", "2"),
    ("0.0", "1.0"),
    ("0,00", "1,00"),
    ("No", "YES"),
    ("FALSE", "TRUE"),
    ("not met", "met"),
]
NAMES = ["sleep", "Q1_2", "énergie", "low mood", "a,b", "x;y", 'say "no"', "größe", "=1+1", "it's"]
TITLES = [[], [], [["Diary"]], [["Sleep study"], []], [["Exported", "2024-03-01"], []]]


class Saved(NamedTuple):
    """`lines` has the line of each row of `spins`."""

    content: bytes
    suffix: str
    spins: np.ndarray
    names: tuple
    lines: list


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_spins(rng):
    """Each column has both values, and any row may be empty, the first most often."""
    shape = (rng.integers(25, 260), rng.integers(3, 8))
    spins = np.where(rng.random(shape) < rng.uniform(0.2, 0.8, shape[1]), 1, -1)
    spins[rng.random(shape) < pick(rng, [0, 0, 0.15])] = 0
    spins[rng.random(len(spins)) < pick(rng, [0, 0.05])] = 0
    spins[0] *= rng.random() < 0.7
    spins[5:9] = np.array([[1], [-1], [1], [-1]])
    return spins


def saved_at_random(rng, flaw=None):
    """`flaw` changes the text of the row that it is given."""
    spins = random_spins(rng)
    separator = pick(rng, [",", ";", "\t", "|"])
    down, up = pick(rng, CODINGS)
    gap = pick(rng, ["", "NA", "?", "NaN", "."])
    rows = [[{-1: down, 0: gap, 1: up}[spin] for spin in row] for row in spins]
    names = rng.permutation(NAMES)[: spins.shape[1]].tolist()
    has_header = rng.random() < 0.8
    headings = [names] if has_header else []
    if has_header and rng.random() < 0.3:
        headings.append([f"How often, last week, did you notice {name}?" for name in names])
        if rng.random() < 0.5:
            ids = [{"ImportId": f"QID{k}"} for k in range(len(names))]
            headings.append([json.dumps(own, separators=",:") for own in ids])
    if has_header and rng.random() < 0.5:
        headings = [[f"id {k}", *row, f"remark {k}"] for k, row in enumerate(headings)]
        remarks = ["fine", "5 ft 11", 'said "maybe"', "tired, ill", "two\nlines"]
        rows = [[f"P{k}", *row, f"{pick(rng, remarks)} {k}"] for k, row in enumerate(rows)]

    quoting = pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = separator if rng.random() < 0.2 else ""

    def written(row):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerow(row)
        return text.getvalue()[:-1] + (ending if row else "") + "\n"

    text = "".join(map(written, [*pick(rng, TITLES), *headings]))
    lines = []
    for position, row in enumerate(rows):
        lines.append(text.count("\n") + 1)
        text += flaw(position, written(row), separator) if flaw else written(row)
    text = text[: pick(rng, [None, -1])] + pick(rng, ["", "\n\n"])
    text = text.replace("\n", pick(rng, ["\n", "\r\n", "\r"]))
    content = text.encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    is_packed = rng.random() < 0.1
    return Saved(
        gzip.compress(content) if is_packed else content,
        ".csv.gz" if is_packed else ".csv",
        spins,
        tuple(names) if has_header else tuple(range(len(names))),
        lines,
    )


def read(saved, folder):
    path = folder / f"table{saved.suffix}"
    path.write_bytes(saved.content)
    return iv.read_samples(path)


def seeds(first, last):
    return pytest.mark.parametrize(
        "seeds", [range(first), pytest.param(range(first, last), marks=pytest.mark.slow)]
    )


@seeds(80, 250)
def test_a_table_reads_back_the_same_in_any_dialect(seeds, tmp_path):
    for seed in seeds:
        saved = saved_at_random(np.random.default_rng(seed))
        samples = read(saved, tmp_path)
        is_filled = saved.spins.any(axis=1)
        assert samples.names == saved.names, seed
        assert np.array_equal(samples.spins, saved.spins[is_filled]), seed
        if not is_filled[is_filled.argmax() :].all():
            assert "empty row" in repr(samples), seed


def with_extra_cells(position, line, separator):
    return line[:-1] + f"{separator}7" * 3 + "\n" if position == 12 else line


def with_stray_quotes(position, line, separator):
    """They open the first cell of one row, and close that of a later one."""
    plain = line.replace('"', "").replace("two\n", "")
    if position == 12:
        return f'"{plain}'
    if position == 20:
        return plain.replace(separator, f'"{separator}', 1)
    return plain if 12 < position < 20 else line


@seeds(25, 80)
@pytest.mark.parametrize(
    ("flaw", "cause"), [(with_extra_cells, r"\d+ cells"), (with_stray_quotes, "an open quote")]
)
def test_a_flaw_is_named_with_its_line_in_any_dialect(seeds, flaw, cause, tmp_path):
    for seed in seeds:
        saved = saved_at_random(np.random.default_rng(seed), flaw)
        with pytest.raises(iv.InputError, match=f"Line {saved.lines[12]} has {cause}"):
            read(saved, tmp_path)
