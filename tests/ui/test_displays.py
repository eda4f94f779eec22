import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import anticip as ac

START = Path(__file__).parents[2] / "notebooks" / "start.ipynb"


def test_importing_anticip_loads_nothing_heavy():
    heavy = "{'jax', 'IPython', 'ipywidgets', 'anywidget', 'pandas'}"
    code = f"import sys, anticip; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_tour_runs_and_leaves_pictures_and_tables():
    notebook = nbformat.read(START, as_version=4)
    extra = [
        "model",
        "model.update('Fan', notes='<b>')",
        "ac.merge_nodes(model, ['Fan', 'Seal']); model.report",
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, extra)
    NotebookClient(notebook, timeout=120).execute()
    tour, *_, model, node, report = (
        cell.outputs[-1].data for cell in notebook.cells if cell.get("outputs")
    )
    assert "Heat alarm" in tour["image/svg+xml"]
    assert "97.0%" in model["image/svg+xml"]
    assert "&lt;b&gt;" in node["text/html"]
    assert "Merged" in report["text/html"]


def test_a_picture_takes_a_time_and_a_single_fault():
    model = ac.examples.load("aged car")
    for options in ({"at": 3}, {"single_fault": True}, {"at": 3, "single_fault": True}):
        failed = ac.infer(model, **options).of("Battery")[1]
        assert f"{failed:.1%}" in ac.to_svg(model, **options)
        assert f"{failed:.1%}" not in ac.to_svg(model)
