"""The full pages, by the name in their address.

Each page has two files of one name. That in computing/ declares its settings and computes its
results, and the one here lays it out and draws them. A new page also goes in `PAGES` below, in
views/__init__.pyi and in apps/.
"""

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

PAGES: dict[str, type[Page]] = {
    page.slug: page
    for page in (
        Reconstruct,
        YourData,
        Methods,
        Screening,
        Precision,
        Locality,
        SampleSize,
        Annealer,
        Diagnosis,
    )
}
