"""Plots of learning, and of a diagnoser's evaluation."""
