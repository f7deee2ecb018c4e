"""The one path to a model: call, repair, retry, limit and price."""

from .errors import ModelError
from .prompt import Section
from .scripted import ScriptedModel
from .shapes import Shape

__all__ = ["ModelError", "ScriptedModel", "Section", "Shape"]
