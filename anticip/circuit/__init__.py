"""Arithmetic circuits over numbered variables: planning, lowering and evaluation."""
