"""Helpers that the pytest folders share."""
