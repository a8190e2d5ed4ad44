"""For `panel serve apps/*.py`."""

from isingviz.views import app, lesson

app(lesson("correlation")).servable()
