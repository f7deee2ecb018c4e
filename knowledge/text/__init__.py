"""Text analysis that every other subpackage builds on: sentences, search terms and numbers.

Start with `layout` (sentences), `terms` (search terms) and `wording` (tokens for fact checking).
"""
