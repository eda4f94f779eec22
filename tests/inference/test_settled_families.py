"""On a wide model, a finding still counts when all of its node's parents are observed too."""

import numpy as np
import pytest

import anticip as ac
from anticip.inference import compiled


@pytest.mark.parametrize("parents", [3, 6])
def test_an_alarm_that_no_fault_explains(parents, monkeypatch):
    monkeypatch.setattr(compiled, "plan_for", lambda *_, **__: None)
    model, sound = ac.Model(), {f"F{i}": "ok" for i in range(parents)}
    for name in sound:
        model.add(name, ["ok", "failed"], table=[0.9, 0.1])
    model.add("T", ["pass", "fail"], noisy_or=dict.fromkeys(sound, 0.9), leak=0.02)
    found = ac.infer(model, sound | {"T": "fail"})
    assert np.exp(found.log_evidence) == pytest.approx(0.9**parents * 0.02)
    model.update("T", leak=0)
    with pytest.raises(ac.ImpossibleEvidence):
        ac.infer(model, sound | {"T": "fail"})
