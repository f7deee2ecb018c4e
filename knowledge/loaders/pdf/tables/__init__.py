"""Read the tables on a page.

`grids` reads those that are fully ruled. Any other is located by `finder`, and its `columns`,
`headers` and `rows` are then worked out from how its text lines up.
"""
