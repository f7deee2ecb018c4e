"""Extractive question answering: answer without a model, by quoting the documents.

Start with `quoting`. `relevance` scores sentences, and `links` handles multi-hop questions.
"""
