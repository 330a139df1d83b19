"""What a matrix asks for, and what is left to do."""
