"""Check a text that cites nothing, by finding the evidence for each claim. Start with `checking`.

`assertions` reads the draft and `lines` the documents, both into the `figures` that they state.
`shelf` chooses the documents for a sentence, and `bearing` the lines. The `*_checks` modules,
`rankings` and `polarity` compare them.
"""
