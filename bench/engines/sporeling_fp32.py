"""Sporeling on the float model, in a figure where the others run a quantized one."""

from bench.engines.sporeling import Session, version

__all__ = ["Session", "version"]
