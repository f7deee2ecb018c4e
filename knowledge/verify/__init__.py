"""Check a cited answer against its sources.

`claims` is the way in, and `repair` mends citations. `checker` runs the checks on each sentence.
Each check gives `findings`, made by `proved` or by `suspected`.

The answer    `statements` splits it, and `remarks` tells which sentences claim nothing.
A source      `sources` parses it. `tables`, `scales` and `number_index` place its figures.
Words         `repeats` finds a sentence word for word. `changes` compares one that is nearly so,
              with `alignment`, `opposites` and `swapped_names`. `names`, `literals` (URLs,
              quotations and commands) and `coverage` apply however it is worded.
Figures       `figures` decides. `readings` finds one in a source, `placement` and `periods` test
              its row, column and year, and `unstated` deals with one that is not found.
Calculations  `workings` follows them through the answer, as `values`. `arithmetic`, `results` and
              `equations` check those that are written out, and `derivations` those that prose
              implies.
"""
