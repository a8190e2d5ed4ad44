"""The top of the Your data page: the table of columns, and any question about the file."""
