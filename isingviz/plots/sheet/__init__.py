"""The network as a paper prints it.

`geometry.py` lays it out once, as a `Sheet` of marks measured in points. `drawing.py` makes those
marks a HoloViews overlay, which Bokeh shows and matplotlib saves.
"""
