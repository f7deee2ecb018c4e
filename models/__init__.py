"""The one path to a model: call, repair, retry, limit and price."""

from .calls.override import override_model
from .calls.recording import record_replies, replay_replies
from .errors import Fault, ModelError
from .prompt import Section
from .scripted import ScriptedModel
from .shapes import Shape

__all__ = [
    "Fault",
    "ModelError",
    "ScriptedModel",
    "Section",
    "Shape",
    "override_model",
    "record_replies",
    "replay_replies",
]
