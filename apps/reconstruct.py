"""panel serve apps/reconstruct.py --address 127.0.0.1"""

from isingviz.views import Reconstruct, app

app(Reconstruct()).servable()
