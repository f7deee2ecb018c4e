"""Check a cited answer against its sources. `checker.py` lists the checks, in order."""
