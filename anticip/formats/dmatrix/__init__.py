"""D-matrices: which test sees which fault."""

from anticip.formats.dmatrix.editing import set_cell, to_dmatrix, write_dmatrix
from anticip.formats.dmatrix.reading import read_dmatrix

__all__ = ["read_dmatrix", "set_cell", "to_dmatrix", "write_dmatrix"]
