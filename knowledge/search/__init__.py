"""Split documents into passages, index them, and search them by keyword (BM25) or by meaning.

Start with `library`. `indexing` keeps the stored index up to date, and `index` queries it.
`reading` shares the files out among workers, and `storage` looks after the folders on disk.
"""
