"""From a prototype to a system in the field: checks, evaluation and hand-off."""
