"""`recommend`: which pattern suits a task."""
