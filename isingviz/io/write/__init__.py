"""Models, fits and samples in the forms that other tools take."""
