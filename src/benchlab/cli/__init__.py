"""The benchlab command."""
