"""For `panel serve apps/*.py --index home`, which serves this page at / too."""

from isingviz.views import app, home

app(home()).servable()
