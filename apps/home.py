"""For `panel serve apps/*.py`."""

from isingviz.views import app, home

app(home()).servable()
