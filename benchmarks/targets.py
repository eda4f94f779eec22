"""A benchmark's targets. `report.py` gathers the lines that these print into one table."""

import sys

MARK = "Target: "
_missed = []


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _record(title, measured, bound, unit, met):
    verdict = "met" if met else "**missed**"
    print(f"{MARK}{title} | {bound}{unit} | {_number(measured)}{unit} | {verdict}", flush=True)
    if not met:
        _missed.append(title)


def at_least(title, measured, target, unit="×"):
    _record(title, measured, f"≥ {_number(target)}", unit, measured >= target)


def at_most(title, measured, target, unit="×"):
    _record(title, measured, f"≤ {_number(target)}", unit, measured <= target)


def finish():
    sys.exit(bool(_missed))
