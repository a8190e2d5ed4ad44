"""For each page, its settings and the work that it does off the event loop.

Nothing here imports a widget or a plot: a `compute` takes a `Request` and yields plain results.
"""
