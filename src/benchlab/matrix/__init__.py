"""The matrix file: reading it and checking it."""
