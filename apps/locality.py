"""For `panel serve apps/*.py`."""

from isingviz.views import Locality, app

app(Locality()).servable()
