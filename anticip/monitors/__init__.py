"""Temporal-logic monitors on signals. Nothing here knows a Bayesian network.

Text becomes a tree (`syntax`), the trees of a set of formulas become shared terms (`program`), and
`evaluator` runs the terms on chunks of samples, for `batch` and `stream` alike. Those first three
steps, `editing` and `words` import neither pandas nor xarray, so this file imports nothing.
"""
