"""Plots of repair plans, testability and decision trees."""
