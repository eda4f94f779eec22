"""Plots of recalled cases."""
