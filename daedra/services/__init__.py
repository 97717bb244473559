"""Calling a named service: its key, address, pace, quota and breaker, and the state that processes share."""
