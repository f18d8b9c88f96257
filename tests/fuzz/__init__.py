"""Fuzzing. `python -m fuzz --help`, from the folder above, explains it."""
