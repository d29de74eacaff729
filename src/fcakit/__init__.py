"""Formal Concept Analysis: implications, rules, lattices and stability, exact and fast."""

import lazy_loader

__version__ = "0.1.0"

# The names are those of __init__.pyi. Importing each on first use keeps `import fcakit` quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
