"""For `panel serve apps/*.py`."""

from isingviz.views import SampleSize, app

app(SampleSize()).servable()
