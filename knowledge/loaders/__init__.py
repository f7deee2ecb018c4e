"""Find the user's files and read each one into Markdown or plain text.

Start with `registry`, which picks a reader by suffix. `document` defines what a reader returns.
"""
