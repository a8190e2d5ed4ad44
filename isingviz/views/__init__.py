"""The app, in param and Panel. Its public names are listed in __init__.pyi.

Each part imports only from those before it: framework/, pages/, lessons/, and then home_page.py,
frame.py and server.py.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
