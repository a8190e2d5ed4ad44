"""Files in and out."""

from isingviz.io.reading import read_samples
from isingviz.io.structures import read_structure
from isingviz.io.writing import write_model, write_samples

__all__ = ["read_samples", "read_structure", "write_model", "write_samples"]
