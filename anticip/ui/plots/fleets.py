"""Plots of fleets."""
