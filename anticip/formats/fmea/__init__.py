"""FMEA worksheets."""

from anticip.formats.fmea.reading import read_fmea

__all__ = ["read_fmea"]
