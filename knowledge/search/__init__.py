"""Split documents into passages, index them, and search them by keyword (BM25) or by meaning.

Start with `library`. `indexing` keeps the stored index up to date, and `index` queries it.
"""
