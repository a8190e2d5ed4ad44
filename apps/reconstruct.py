"""For `panel serve apps/*.py`."""

from isingviz.views import Reconstruct, app

app(Reconstruct()).servable()
