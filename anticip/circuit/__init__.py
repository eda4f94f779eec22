"""Sums of products of tables, and their derivatives. Variables here are numbers, not names."""
