"""The collaboration patterns. Each factory gives a compiled graph that can be a member of any."""

from .research import research

__all__ = ["research"]
