"""Plots of recommendations and experiments."""
