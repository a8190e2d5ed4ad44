"""For `panel serve apps/*.py`."""

from isingviz.views import Screening, app

app(Screening()).servable()
