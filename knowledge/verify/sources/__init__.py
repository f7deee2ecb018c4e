"""Parse a cited text into sentences, tables and numbers. Start with `source`, then `matching`."""
