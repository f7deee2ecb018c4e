"""Connects to Temporal, as Temporal's own environment variables and profiles say."""

import os
from typing import Any

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from ...models.errors import redact

_LOCAL = "127.0.0.1:7233"
_CURE = "Start it, or give --temporal. If it uses TLS, check the TEMPORAL_TLS_* variables."


def connection_options(address: str | None) -> dict[str, Any]:
    """Return the arguments of `Client.connect`. They hold keys, so they are never stored."""
    # A profile that was made for other work must not silently send the runs to its server.
    wants_file = os.environ.get("TEMPORAL_PROFILE") or os.environ.get("TEMPORAL_CONFIG_FILE")
    try:
        found = ClientConfig.load_client_connect_config(disable_file=not wants_file)
    except (OSError, RuntimeError) as error:
        raise ValueError(f"Cannot use the TEMPORAL_* settings: {error}") from None
    return {**found, "target_host": address or found.get("target_host") or _LOCAL}


async def connect(options: dict[str, Any]) -> Client:
    try:
        return await Client.connect(**options)
    except RuntimeError as error:
        cause = redact(str(error), options.get("api_key", ""))
        said = f"Cannot reach Temporal at {options['target_host']}. {_CURE} ({cause})"
        raise ConnectionError(said) from None
