"""For `panel serve apps/*.py`."""

from isingviz.views import Precision, app

app(Precision()).servable()
