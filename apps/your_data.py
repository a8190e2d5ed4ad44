"""For `panel serve apps/*.py`."""

from isingviz.views import YourData, app

app(YourData()).servable()
