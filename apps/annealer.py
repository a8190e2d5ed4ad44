"""For `panel serve apps/*.py`."""

from isingviz.views import Annealer, app

app(Annealer()).servable()
