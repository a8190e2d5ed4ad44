"""The steps from a table of cells to samples. `read_samples` calls them in order.

Most take a `RawTable` and the `ReadOptions`, and give the table back, as it is if they do not
apply. Their shares and sizes are rules of thumb, held to the cases in tests/io.
"""
