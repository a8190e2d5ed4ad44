"""The network as a paper prints it.

`geometry.py` lays it out once, as a `Sheet` of marks measured in points. `drawing.py` makes those
marks a HoloViews overlay, which Bokeh shows and matplotlib saves.
`screen.py` has what a browser adds, and the figure in which a page shows the marks.
"""
