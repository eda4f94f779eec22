"""Diagnosis and prognosis with Bayesian networks, live in JupyterLab.

The public names are listed in ``__init__.pyi``. Each is imported when it is first used.
"""

import lazy_loader

from anticip.ui import displays as _displays

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_displays.install()
