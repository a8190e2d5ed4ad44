"""The full pages, by the name in their address."""

from isingviz.views.annealer import Annealer
from isingviz.views.diagnosis import Diagnosis
from isingviz.views.locality import Locality
from isingviz.views.methods import Methods
from isingviz.views.page import Page
from isingviz.views.precision import Precision
from isingviz.views.reconstruct import Reconstruct
from isingviz.views.sample_size import SampleSize
from isingviz.views.screening import Screening
from isingviz.views.your_data import YourData

PAGES: dict[str, type[Page]] = {
    page.slug: page
    for page in (Reconstruct, YourData, Methods, Screening, Precision, Locality, SampleSize, Annealer, Diagnosis)
}
