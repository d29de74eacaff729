"""Drivers on plain arrays, one a method. They know nothing of names or files."""
