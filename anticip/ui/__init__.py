"""The Workbench, its panels and the notebook displays."""
