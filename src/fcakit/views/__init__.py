"""Tables, progress bars and diagrams, drawn from plain data."""
