"""Find what each sentence of a checked text rests on, so that a reader can see it for themselves.

`origins` traces figures to their cells and calculations, `highlights` picks the words of a passage
to show, and `positions` finds those words again in another copy of the text.
"""
