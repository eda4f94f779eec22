"""Notebook forms of the objects that live below this package."""


def install() -> None:
    """Give models and results their notebook displays."""
