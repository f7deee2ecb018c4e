"""Teams in YAML. A file is parsed, then checked into a plan, and only then is anything built."""

from .loader import as_team, load, load_member
from .schema import team_schema

__all__ = ["as_team", "load", "load_member", "team_schema"]
