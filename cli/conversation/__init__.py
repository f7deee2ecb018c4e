"""The parts of `rolegraph chat`."""
