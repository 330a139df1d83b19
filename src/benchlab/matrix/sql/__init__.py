"""The user's own schema and queries: dumps, logs, and weighted transactions."""
