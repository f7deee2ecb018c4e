"""Split documents into passages, index them, and search them by keyword (BM25) or by meaning.

Start with `library`. `holdings` has its documents, which `folders` keeps in step with their files,
and all reading goes through a `snapshot`, which has only those that the `limits` allow.
`indexing` keeps the stored index up to date, and `index` queries it.
`reading` shares the files out among workers, and `storage` looks after the folders on disk.
"""
