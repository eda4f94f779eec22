"""Why a belief is what it is, and what would change it."""
