"""For `panel serve apps/*.py`."""

from isingviz.views import Methods, app

app(Methods()).servable()
