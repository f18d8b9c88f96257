"""Sporeling on the CPU, as a peer of Sporeling on the GPU."""

from bench.engines.sporeling import Session, version

__all__ = ["Session", "version"]
