"""Extractive question answering: answer without a model, by quoting the documents.

Start with `quoting`. `relevance` scores sentences, and `multihop` handles multi-hop questions.
"""
