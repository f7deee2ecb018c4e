"""`estimate`: the least, the likely and the most that a run will spend."""
