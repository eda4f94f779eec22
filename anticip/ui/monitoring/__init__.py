"""Monitors in the workbench: their editor, the telemetry and the rows of a replay."""
