"""The frame around a served page, and the pages' entry point for notebooks."""

from typing import Any

import panel_material_ui as pmui
from panel.util import edit_readonly

from isingviz.views import markup
from isingviz.views.annealer import Annealer
from isingviz.views.diagnosis import Diagnosis
from isingviz.views.locality import Locality
from isingviz.views.methods import Methods
from isingviz.views.page import Page
from isingviz.views.precision import Precision
from isingviz.views.reconstruct import Reconstruct
from isingviz.views.sample_size import SampleSize
from isingviz.views.your_data import YourData

PAGES: list[type[Page]] = [Reconstruct, YourData, Methods, Precision, Locality, SampleSize, Annealer, Diagnosis]


def app(page: Page, *, links: bool = True) -> pmui.Page:
    """A whole browser page around `page`, with `links` to the others."""
    frame = pmui.Page(
        title="isingviz",
        header=[markup.navigation({other.slug: other.title for other in PAGES}, page.slug)] if links else [],
        main=[page.main],
        sidebar=[page.controls],
        sidebar_width=270,
        sidebar_resizable=False,
        busy_indicator=None,
        theme_config=markup.THEME,
        meta_title=f"isingviz: {page.title}",
    )
    # Unlinked from Panel's busy flag, each flip of which renders the whole frame again.
    with edit_readonly(frame):
        frame.busy = False
    return frame


def explore(samples: Any = None, **settings: Any) -> Reconstruct:
    """The Reconstruct page: on a simulated model, or on `samples` with no truth to compare.

    It displays itself in a notebook; in a script, call `.show()` on it. `settings` are the keys of the page's
    URL, such as `family="lattice"` or `method="rise"`.
    """
    return Reconstruct(samples, **settings)
