import os

import pytest
from browser.lab import NoBrowser, running_lab


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    try:
        with running_lab(tmp_path_factory.mktemp("lab")) as running:
            yield running
    except NoBrowser as reason:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(reason))


@pytest.fixture(scope="module")
def module_notebook(lab, request):
    """The tests of a module share a kernel, since starting one takes longer than most tests."""
    with lab.notebook(request.path.stem) as opened:
        yield opened


@pytest.fixture
def notebook(module_notebook):
    yield module_notebook
    errors, module_notebook.errors = module_notebook.errors, []
    assert [error for error in errors if "blob:" in error] == []  # those of our own bundle
    assert module_notebook.outside_requests == []
