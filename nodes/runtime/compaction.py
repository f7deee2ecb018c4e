"""Keeps the checkpoints of a graph with many nodes from growing with every node that has run.

LangGraph stores a version for each edge ever taken in each checkpoint, so a long pipeline's stored
size grows with the square of its length. A spent edge with no version acts as one never taken.
"""

from copy import copy
from heapq import nlargest
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, ChannelVersions, Checkpoint

MANY_NODES = 32
# `update_state` finds the node that ran last by these.
_RECENT_VERSIONS = 4


def compacting(saver: BaseCheckpointSaver[Any]) -> BaseCheckpointSaver[Any]:
    """Return a saver that shares this one's storage, and leaves spent edges out of checkpoints."""

    def through(put: Any) -> Any:
        def compact_put(config: Any, checkpoint: Any, metadata: Any, new: ChannelVersions) -> Any:
            compact = _without_spent_edges(checkpoint)
            new = {name: at for name, at in new.items() if name in compact["channel_versions"]}
            return put(config, compact, metadata, new)

        return compact_put

    wrapper = copy(saver)
    wrapper.put, wrapper.aput = through(saver.put), through(saver.aput)
    return wrapper


def _without_spent_edges(checkpoint: Checkpoint) -> Checkpoint:
    versions, seen = checkpoint["channel_versions"], checkpoint["versions_seen"]
    recent = nlargest(_RECENT_VERSIONS, {*versions.values()})
    # Names with two underscores are LangGraph's own, and those entries list more than edges.
    edges = {edge for node, read in seen.items() if not node.startswith("__") for edge in read}
    spent = {e for e in edges - checkpoint["channel_values"].keys() if versions[e] not in recent}

    def without_spent(given: ChannelVersions) -> ChannelVersions:
        return {name: at for name, at in given.items() if name not in spent}

    seen = {node: left for node, read in seen.items() if (left := without_spent(read)) or not read}
    return {**checkpoint, "channel_versions": without_spent(versions), "versions_seen": seen}
