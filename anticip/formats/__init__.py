"""Readers and writers, one module or package for each format."""
