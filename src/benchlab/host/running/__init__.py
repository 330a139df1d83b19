"""A server that is already running: the lab's one database on it, and the globals that it may borrow."""
