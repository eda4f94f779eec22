import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of other people's files, which is not part of the project."""
    folder = os.environ.get("ANTICIP_CORPUS")
    if not folder:
        pytest.skip("set ANTICIP_CORPUS to a folder of public test files")
    return Path(folder)
