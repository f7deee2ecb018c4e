"""The table of runs and their checkpoints, in SQLite or PostgreSQL."""
