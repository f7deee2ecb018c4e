"""The run, the member protocol and the compiled graph. Start with `member.py`.

Nothing here knows what kinds of member there are.
"""
