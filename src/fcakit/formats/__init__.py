"""File formats, one a module. Readers take text or bytes and return plain data."""
