"""Check each number in a claim against the cited sources. Start with `figure_checker`."""
