"""Numbers and structure from tables of cases."""
