"""Counting tokens, pricing them, and holding a run to its budget."""
