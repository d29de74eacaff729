"""What a context answers with, and how each answer is made."""
