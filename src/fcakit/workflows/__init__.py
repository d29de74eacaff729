"""What needs a whole context: reading files, exploration and the report."""
