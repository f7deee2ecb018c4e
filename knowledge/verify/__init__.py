"""Fact checking: test each sentence of a cited answer against its sources.

Start with `claims`, the entry point, and `checker`, which runs the checks. Imports point downwards:

- `repair` corrects citations, and `conflicts` compares the sources with each other.
- `support` finds what each sentence rests on, for showing it. It judges nothing.
- `claims`, then `checker`.
- `wording` checks words, `figures` checks numbers, and `calculations` checks arithmetic.
- `statements` and `remarks` parse the answer, and `sources` parses what it cites.
- `findings` defines what a check reports.
"""
