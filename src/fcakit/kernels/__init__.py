"""Compiled loops. They allocate nothing, release the GIL and return after bounded work."""
