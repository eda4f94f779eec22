"""Bokeh figures of results, and the way that they reach a notebook."""
