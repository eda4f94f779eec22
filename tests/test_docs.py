"""The manual's links lead somewhere, and the examples that need no files of the reader's run."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/inference.md", "docs/time.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICIP_RECOVERY_DIR", str(tmp_path))
    script = tmp_path / "example.py"
    script.write_text("".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)))
    assert runpy.run_path(str(script))["model"].nodes


def test_links_lead_somewhere():
    broken = [
        (page.name, link)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for link in re.findall(r"\]\(([\w./-]+\.(?:md|png))", page.read_text())
        if not (page.parent / link).exists()
    ]
    assert not broken
