"""One call to a model: cache, fallbacks, retries and the request. Start with `call.py`."""
