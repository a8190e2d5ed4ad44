"""The full pages, grouped by what a visitor comes for.

Each page has two files of one name. That in computing/ declares its settings and computes its
results, and the one here lays it out and draws them. A new page also goes in `GROUPS` below, in
views/__init__.pyi and in apps/.
"""

from dataclasses import dataclass

from isingviz.views.framework.page import Page
from isingviz.views.pages.annealer import Annealer
from isingviz.views.pages.diagnosis import Diagnosis
from isingviz.views.pages.locality import Locality
from isingviz.views.pages.methods import Methods
from isingviz.views.pages.precision import Precision
from isingviz.views.pages.reconstruct import Reconstruct
from isingviz.views.pages.sample_size import SampleSize
from isingviz.views.pages.screening import Screening
from isingviz.views.pages.your_data import YourData


@dataclass(frozen=True)
class Group:
    """The pages that serve one purpose.

    Attributes:
        title: a word or two, for the bar of links.
        purpose: what the visitor came for, as a heading.
    """

    title: str
    purpose: str
    pages: tuple[type[Page], ...]


LEARN = Group("Learn", "Learn the subject", (Reconstruct, Screening, Locality))  # and the lessons
GROUPS = (
    LEARN,
    Group("Your data", "Fit your own data", (YourData,)),
    Group("Methods", "Compare and study methods", (Methods, Precision, SampleSize)),
    Group("Annealers", "Calibrate an annealer", (Annealer, Diagnosis)),
)
PAGES: dict[str, type[Page]] = {page.slug: page for group in GROUPS for page in group.pages}
