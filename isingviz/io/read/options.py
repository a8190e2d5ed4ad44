"""The options of reading a file. The command's flags and the page's controls derive from them."""

from typing import Any

import param

from isingviz.base.options import Options, Repeated, Verbatim

NO_COUNTS = "none"
ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western European (cp1252)": "cp1252",
    "Central European (cp1250)": "cp1250",
    "Cyrillic (cp1251)": "cp1251",
    "Greek (cp1253)": "cp1253",
    "Turkish (cp1254)": "cp1254",
    "Japanese (cp932)": "cp932",
    "Chinese (gbk)": "gbk",
    "Korean (cp949)": "cp949",
}
_FOUND = "Found from the file"


class ReadOptions(Options):
    """A new option is a parameter here, and the keyword of the same name in `read_samples`.

    None leaves a matter to be found from the file, or to be asked about if the file is ambiguous.
    The keys of `objects` and `suggestions` are the words in the page's menus.
    """

    array = Verbatim(
        label="Array or sheet",
        doc="Which array or sheet holds the samples, if the file has several.",
        metavar="NAME",
        suggestions={_FOUND: None},
    )
    variables = param.Selector(
        objects={_FOUND: None, "columns": "columns", "rows": "rows"},
        label="Variables are the",
        doc="Whether the variables are the columns or the rows.",
    )
    group = Verbatim(
        label="Compare groups of",
        doc="A column that splits the rows into groups with their own fields, to be compared.",
        metavar="COLUMN",
        suggestions={"No column": None},
    )
    covariates = Repeated(
        label="Adjust for",
        doc="Columns, such as age, that shift how common each variable is.",
        metavar="COLUMN",
    )
    weights = Verbatim(
        label="Weights", doc="A column of weights for the rows, as in a survey.", metavar="COLUMN"
    )
    cluster = Verbatim(
        label="Clusters",
        doc="A column, such as the person, whose rows may depend on each other.",
        metavar="COLUMN",
    )
    series = Verbatim(
        label="Separate series",
        doc="A column, such as the trial, whose rows each form a time series.",
        metavar="COLUMN",
    )
    counts = Verbatim(
        label="Counts",
        doc=f"A column that says how often each row occurred, or {NO_COUNTS}.",
        metavar="COLUMN",
        suggestions={_FOUND: None, "No column": NO_COUNTS},
    )
    header = param.Selector(
        objects={_FOUND: None, "names": True, "data": False},
        label="First row",
        doc="Whether the first row holds the names.",
    )
    independent = param.Selector(
        objects={_FOUND: None, "independent": True, "a time series": False},
        label="Rows are",
        doc="Whether the rows are independent or a time series. Errors and resamples follow this.",
    )
    blank = param.Selector(
        objects={_FOUND: None, "no": "no", "missing": "missing"},
        label="Unticked boxes are",
        doc="What an empty cell means in columns that hold just one value, as tick boxes do.",
    )
    encoding = Verbatim(
        label="Text encoding",
        doc="How the text was saved, if it is not UTF-8, UTF-16 or Western European.",
        metavar="NAME",
        suggestions={_FOUND: None, **ENCODINGS},
    )
    decimal = param.Selector(
        objects={_FOUND: None, "point": "point", "comma": "comma"},
        label="Decimal mark",
        doc="Which mark stands before decimals. The other may stand between thousands.",
    )
    exclude = Repeated(label="Leave out", doc="Columns to leave out.", metavar="COLUMN")
    missing = Repeated(
        label="Also missing", doc="Values that mark a gap, such as -99.", metavar="VALUE"
    )
    binarise = Verbatim(
        label="Cut numbers at",
        doc="Cut numeric columns at their median, mean or a number. What lies above becomes +1.",
        metavar="CUT",
    )
    bin_width = param.Number(
        None,
        bounds=(0, None),
        inclusive_bounds=(False, True),
        label="Bin spike times by",
        doc="Read spike times, in bins of this length in the unit of the file's times.",
    )

    @property
    def expects_numbers(self) -> bool:
        """Whether the cells are measurements or times, and not yet binary."""
        return self.binarise is not None or self.bin_width is not None

    @property
    def role_columns(self) -> dict[str, Any]:
        """The single columns that describe the rows, by their role."""
        roles = ("group", "weights", "cluster", "series")
        return {role: getattr(self, role) for role in roles if getattr(self, role) is not None}

    @property
    def describes_rows(self) -> bool:
        return bool(self.role_columns or self.covariates)

    @property
    def names_count_column(self) -> bool:
        # A column may be numbered 0, which equals False.
        return self.counts is not False and self.counts not in (None, NO_COUNTS)
