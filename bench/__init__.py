"""Races Sporeling against other runtimes. `make bench` runs it."""
