"""Reaching a model: which provider it is at, what it accepts, and what its errors mean."""
