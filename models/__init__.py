"""The one path to a model: call, repair, retry, limit and price."""

from .errors import Fault, ModelError
from .prompt import Section
from .scripted import ScriptedModel
from .shapes import Shape

__all__ = ["Fault", "ModelError", "ScriptedModel", "Section", "Shape"]
