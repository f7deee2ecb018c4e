"""`compare`: scoring teams against a single agent on the same cases."""
