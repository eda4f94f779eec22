"""Questions put to a model at one instant."""
