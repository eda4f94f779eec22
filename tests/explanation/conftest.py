import pytest

from anticip.circuit import search
from anticip.inference import wide


@pytest.fixture(params=["narrow", "wide"])
def width(request, monkeypatch):
    """Wide models take other paths, which small ones are made to take too."""
    if request.param == "wide":
        monkeypatch.setattr(wide, "is_narrow", lambda _: False)
        monkeypatch.setattr(search, "_SUMMED_FIRST", (0,))
