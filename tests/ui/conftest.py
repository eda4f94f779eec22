import json

import pytest

import anticip as ac


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTICIP_RECOVERY_DIR", str(tmp_path / "recovery"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bench():
    workbench = ac.Workbench(ac.examples.load("cooling"))
    yield workbench
    workbench.close()


@pytest.fixture
def shown():
    """What a panel's front end has been sent in a trait."""

    def read(panel, trait):
        assert panel.session.wait(60)
        return json.loads(getattr(panel, trait))

    return read


@pytest.fixture
def click():
    """Send a command as the front end does. Returns the error that is shown, or ""."""

    def send(panel, command, **keywords):
        panel._handle_custom_msg({"id": "1", "command": command, "keywords": keywords}, [])
        notice = panel.session.notice
        return notice.text if notice and notice.kind == "error" else ""

    return send
