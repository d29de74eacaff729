"""What is worth knowing about a table: its findings, and its suspect rows."""
