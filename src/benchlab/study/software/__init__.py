"""Works out which artifacts a host needs, and fetches their archives to the control node."""
