"""LangChain's agent middleware around an agent's calls. Only an agent that has any loads this."""

from .dialogue import HookedDialogue
from .replies import Replies
from .stack import MiddlewareStack

__all__ = ["HookedDialogue", "MiddlewareStack", "Replies"]
