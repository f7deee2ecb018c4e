"""Check the words of a claim against its sources. Start with `verbatim`, then `alterations`."""
