"""`estimate`: the least and the most that a run can spend."""
