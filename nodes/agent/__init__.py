"""The agent: a model with instructions, its tool loop, and the stream of its answer."""

from .agent import Agent
from .streaming import AnswerStream, Withdrawn

__all__ = ["Agent", "AnswerStream", "Withdrawn"]
