"""Plots of explanations and sensitivities."""
