"""Tables that could be misread without a word, and refusals that must name their true cause."""

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io

import isingviz as iv


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("first-record-blank.csv", "1 empty row"),
        ("first-record-na.csv", "1 empty row"),
        ("survey-export.csv", "own records: StartDate, Status, Finished and ResponseId"),
        ("sum-named-count.csv", "Count adds up the variables"),
        ("excel-unicode.txt", "1 is +1"),
        ("three-arms.csv", "arm holds 3 groups"),
    ],
)
def test_awkward_exports_read_as_the_clean_table(inputs, table, clean, name, said):
    samples = iv.read_samples(inputs / name)
    assert samples.names == tuple(table)
    assert np.array_equal(samples.spins, clean)
    assert samples.n_samples == 400
    assert said in repr(samples)
    assert "false edges" not in repr(samples)


def test_a_survey_gives_its_questions_as_labels_and_its_records_any_role(inputs):
    samples = iv.read_samples(inputs / "survey-export.csv", cluster="ResponseId")
    assert samples.variables[1].label.endswith("trouble with your mood?")
    assert samples.rows.cluster is not None


def test_a_column_filled_down_through_the_headings_leaves_them_headings(inputs, read_text, table):
    header, *others = (inputs / "survey-export.csv").read_text().splitlines()
    text = "\n".join([f"{header},source", *(f"{line},web" for line in others)])
    assert read_text(text).names == tuple(table)


def test_a_constant_is_a_variable_only_if_it_is_coded_as_the_others_are(table):
    words = table.map(["no", "yes"].__getitem__)
    assert iv.Samples(words.assign(done=1, fever="no")).names == (*table, "fever")


def test_a_first_record_with_a_mistake_is_no_second_header(read_text):
    with pytest.raises(iv.InputError, match="Column a, line 2"):
        read_text("a,b,count\n#REF!,0,12\n0,1,1\n1,0,5\n1,1,2\n0,0,9\n")


def test_stray_quotes_are_located(inputs):
    with pytest.raises(iv.InputError, match=r"Line 12 has an open quote.*line 32"):
        iv.read_samples(inputs / "stray-quotes.tsv")


def test_a_stray_quote_in_the_header_swallows_no_rows(read_text):
    rows = [f"{k % 2},{k // 2 % 2},r{k}" for k in range(30)]
    with pytest.raises(iv.InputError, match="Line 1 has an open quote"):
        read_text("\n".join(['a,b,"note', *rows[:5], '0,1,tall"', *rows[5:]]))


def test_empty_rows_are_counted_and_only_a_file_loses_them(read_text, table, clean):
    frame = table.astype(float)
    frame.iloc[[0, 7]] = np.nan
    given = iv.Samples(frame)
    assert "2 empty rows" in given.notes[0]
    assert given.n_samples == 400

    weights = np.where(frame["sleep"].isna(), np.nan, np.arange(400) + 50)
    text = frame.assign(w=weights).to_csv(index_label="id")
    read = read_text(text, weights="w")
    assert "Left out 2 empty rows" in read.notes[0]
    assert np.array_equal(read.spins, np.delete(clean, [0, 7], axis=0))
    assert np.array_equal(read.rows.weights, np.delete(weights, [0, 7]))
    assert read_text(text, independent=False).n_samples == 400


def test_blank_lines_at_the_end_are_no_rows(read_text):
    assert "empty" not in repr(read_text("a,b\n0,1\n1,0\n1,1\n\n\n"))
    assert "2 empty rows" in repr(read_text("a,b\n0,1\n\n1,0\n1,1\nNA,NA\n\n"))


@pytest.mark.parametrize("mark", [",", ".", " ", "'", "\N{NO-BREAK SPACE}"])
@pytest.mark.parametrize("counts", [[12_000, 1000, 500, 2000], [1_200_000, 3000, 4000, 5000]])
def test_counts_may_have_marks_between_thousands(read_text, mark, counts):
    written = [f"{count:,}".replace(",", mark) for count in counts]
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "count": written})
    assert iv.Samples(frame).counts.tolist() == counts
    assert read_text(frame.to_csv(index=False, sep=";")).counts.tolist() == counts


@pytest.mark.parametrize(
    ("mark", "thousands", "decimals"), [(",", "point", "comma"), (".", "comma", "point")]
)
def test_a_mark_in_doubt_is_asked_about(read_text, mark, thousands, decimals):
    text = f"a;b;count\n0;0;12{mark}000\n0;1;3{mark}000\n1;0;2{mark}000\n"
    with pytest.raises(iv.Question, match=r"line 2.*12 or 12000.*`decimal`"):
        read_text(text)
    assert read_text(text, decimal=thousands).n_samples == 17_000
    assert read_text(text, decimal=decimals).n_samples == 17


@pytest.mark.parametrize(("mark", "decimal"), [(",", "point"), (".", "comma")])
@pytest.mark.parametrize("option", [{"covariates": "pay"}, {"weights": "pay"}, {"binarise": 900}])
def test_measurements_with_thousands_are_not_taken_for_decimals(
    read_text, table, mark, decimal, option
):
    pay = np.tile([500, 1250, 800, 2000], 100)
    written = [f"{amount:,}".replace(",", mark) for amount in pay]
    text = table.assign(pay=written).to_csv(index=False, sep=";")
    with pytest.raises(iv.Question, match="`decimal`"):
        read_text(text, **option)
    samples = read_text(text, decimal=decimal, **option)
    if "binarise" in option:
        assert np.array_equal(samples.spins[:, -1] > 0, pay > 900)
    else:
        numbers = samples.rows.weights if "weights" in option else samples.covariates["pay"]
        assert np.array_equal(numbers, pay)


def test_a_covariate_given_in_python_is_asked_about_too(table):
    with pytest.raises(iv.Question, match=r"1\.25 or 1250"):
        iv.Samples(table, covariates={"pay": ["1,250", "500", "2,000", "800"] * 100})


@pytest.mark.parametrize("written", [["1.234", "2", "3.457"], ["1,234", "0,5", "2"]])
def test_plain_decimals_raise_no_question(read_text, table, written):
    text = table.head(30).assign(w=written * 10).to_csv(index=False, sep=";")
    assert read_text(text, weights="w").rows.weights[0] == 1.234


def test_a_sum_of_some_items_counts_no_rows(table):
    score = table["sleep"] + table["mood"] + (1 - table["focus"])
    assert iv.Samples(table.assign(count=score)).n_samples == 400


def test_a_count_of_something_else_is_asked_about(read_text, table):
    visits = np.random.default_rng(0).poisson(2, 400)
    text = table.assign(Count=visits).to_csv(index=False)
    with pytest.raises(iv.Question, match="Column Count may count the rows"):
        read_text(text)
    assert read_text(text, counts=False).n_samples == 400


def test_a_cut_leaves_binary_columns_as_they_are(read_text):
    samples = read_text("sex,pain\n1,0\n2,7\n2,3\n1,9\n", binarise=5)
    assert samples.spins.T.tolist() == [[-1, 1, 1, -1], [-1, 1, -1, 1]]


@pytest.mark.parametrize("down", ["(1)", "1-", "\N{FULLWIDTH HYPHEN-MINUS}1"])
def test_other_ways_to_write_minus_one(down):
    assert iv.Samples([[down], ["1"]]).spins.tolist() == [[-1], [1]]


@pytest.mark.parametrize(
    "arms", [("low", "high", "placebo"), ("arm a", "arm b", "arm c"), ("drug", "sham", "none")]
)
@pytest.mark.parametrize("sizes", [(134, 133, 133), (200, 195, 5)])
def test_a_third_arm_is_no_typo(table, arms, sizes):
    samples = iv.Samples(table.assign(arm=np.repeat(arms, sizes)))
    assert samples.names == tuple(table)
    assert "arm holds 3 groups" in samples.notes[0]


@pytest.mark.parametrize(
    ("values", "sizes", "advice"),
    [
        ([0, 1, 2], (134, 133, 133), "holds 3 values.*`group`"),
        (["yes", "no", "unsure"], (200, 160, 40), "holds 3 values.*`missing`"),
        (["female", "male", "femael"], (200, 196, 4), "'femael' is neither"),
        (["case", "control", "x"], (200, 199, 1), "Correct it"),
    ],
)
def test_a_third_value_in_doubt_is_refused(table, values, sizes, advice):
    with pytest.raises(iv.InputError, match=advice):
        iv.Samples(table.assign(other=np.repeat(values, sizes)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("plot.png", b"\x89PNG\r\n\x1a\n\0\0", "plot.png is an image"),
        ("plot.csv", b"\xff\xd8\xff\xe0\0", "plot.csv is an image"),
        ("paper.txt", b"%PDF-1.7", "is a document"),
        ("a.csv", b"", "a.csv is empty"),
        ("a.sav", b"", "a.sav is empty"),
        ("a.csv", b"sleep,mood\n", "only a header"),
        ("a.csv", b"PK\x03\x04\x14\0", "true ending, which may be .xlsx"),
        ("a.pkl", b"\x80\x04", "can run code"),
        ("a.csv", b"a,b\n" + b"0,1\n1,0\n" * 200 + b"1\0\0\0,1\n", "line 402 holds NUL"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_table_is_named_for_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(iv.InputError, match=cause):
        iv.read_samples(tmp_path / name)


def test_columns_with_an_empty_name(table, inputs):
    unnamed = table.set_axis(["", "b", " ", "d", None, "f"], axis=1)
    assert iv.Samples(unnamed).names[::2] == tuple(f"unnamed column {k}" for k in (1, 3, 5))
    with pytest.raises(iv.InputError, match="variables 1 and 3 have an empty name"):
        iv.Samples(table, names=["", "b", "", "d", "e", "f"])
    with pytest.raises(iv.InputError, match=r"name is empty.*'unnamed column 1'"):
        iv.read_samples(inputs / "r-row-names-na.csv", exclude=[""])


def test_a_sheet_of_remarks_needs_no_question(tmp_path, table, clean):
    book = openpyxl.Workbook()
    book.active.append(["Collected in 2024"])
    sheet = book.create_sheet("Answers")
    for row in [list(table), *table.head(30).to_numpy().tolist()]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    samples = iv.read_samples(tmp_path / "a.xlsx")
    assert np.array_equal(samples.spins, clean[:30])
    assert "Read the sheet Answers." in samples.notes


def test_columns_that_describe_the_variables_are_left_out(read_text, table, clean):
    described = {"id": range(101, 107), "side": [0, 1] * 3, "item": table.columns, "scale": "A"}
    turned = pd.concat([pd.DataFrame(described), table.T.reset_index(drop=True)], axis=1)
    samples = read_text(turned.to_csv(index=False), variables="rows", header=True)
    assert samples.names == tuple(table)
    assert np.array_equal(samples.spins, clean)
    assert "id, side and scale" in repr(samples)


def test_no_odd_sample_is_taken_to_describe_the_variables(read_text, table):
    unanswered = table.T.copy()
    unanswered[[0, 7]] = 9
    text = unanswered.to_csv(header=False)
    with pytest.raises(iv.InputError, match="the value 9"):
        read_text(text, variables="rows")
    assert read_text(text, variables="rows", missing=9).n_samples == 398

    one_burst = 0 * table.T
    one_burst[3] = 1
    text = one_burst.to_csv(header=False, index=False)
    assert read_text(text, variables="rows", header=False).n_samples == 400


TRAINS = [[0.15, 0.3, 0.31], [], [0.45], [0.12, 0.51]]
RASTER = [[0, 1, 0, 1, 0, 0], [0] * 6, [0, 0, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1]]


def save_cells(path):
    cells = np.array([np.array(times) for times in TRAINS], object)
    io.savemat(path, {"data": {"spikes": {"times": cells}, "rates": np.eye(3) / 2}})


def save_structs(path):
    units = np.array([(np.array(times), "good") for times in TRAINS], "O,O")
    io.savemat(path, {"units": units})


def save_hdf5_cells(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        cells = file.create_dataset("data/times", (len(TRAINS), 1), h5py.ref_dtype)
        for unit, times in enumerate(TRAINS):
            member = file.create_dataset(f"#refs#/{unit}", data=[times] if times else [0, 0])
            if not times:
                member.attrs["MATLAB_empty"] = 1
            cells[unit, 0] = member.ref


@pytest.mark.parametrize("save", [save_cells, save_structs, save_hdf5_cells])
def test_matlab_spike_times_need_only_a_bin_width(tmp_path, save):
    save(tmp_path / "a.mat")
    with pytest.raises(iv.Question, match="spike times") as question:
        iv.read_samples(tmp_path / "a.mat")
    assert question.value.option == "bin_width"
    assert np.array_equal(iv.read_samples(tmp_path / "a.mat", bin_width=0.1).spins.T > 0, RASTER)


def test_real_spike_times(data):
    path = data / "retina_spike_times/data.mat"
    with pytest.raises(iv.Question, match="`bin_width`"):
        iv.read_samples(path)
    assert iv.read_samples(path, bin_width=200).spins.shape == (208_665, 155)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("n_units", [2, 7])
def test_a_table_of_spike_times_is_asked_for_a_bin_width(read_text, n_units, header):
    times = np.sort(np.random.default_rng(0).uniform(0, 10, (40, n_units)), axis=0)
    by_column = pd.DataFrame(times).add_prefix("cell ")
    by_row = by_column.melt(var_name="unit", value_name="seconds")
    for frame in (by_column, by_row, by_row.sort_values("seconds")):
        with pytest.raises(iv.Question, match=r"spike times.*`bin_width`"):
            read_text(frame.to_csv(index=False, header=header))


def test_bins_do_not_reach_back_to_a_distant_time_zero(read_text):
    samples = read_text("time,unit\n5000.5,a\n5001.5,b\n5003.5,a\n", bin_width=1)
    assert samples.n_samples == 4
