"""For `panel serve apps/*.py`."""

from isingviz.views import Diagnosis, app

app(Diagnosis()).servable()
