"""The wrapper of every result that a notebook shows as HTML."""

PLAIN = "tex2jax_ignore mathjax_ignore"
"""Classes that keep MathJax from reading a user's dollar signs as mathematics."""


def shielded(*parts: str) -> str:
    """The parts are HTML, so users' text in them must be escaped."""
    return f'<div class="{PLAIN}">{"".join(parts)}</div>'
