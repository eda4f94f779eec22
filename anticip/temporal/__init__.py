"""Questions about time: forecasts, remaining life, trajectories, and fitting lifetimes."""
