"""Conceptual scaling: from the columns of a raw table to attributes."""
