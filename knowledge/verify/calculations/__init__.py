"""Recompute an answer's arithmetic, whether written out or implied. Start with `tracer`."""
