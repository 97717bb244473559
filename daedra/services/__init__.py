"""Calling a named service: its key, address, pace and breaker, and the state that processes share."""
