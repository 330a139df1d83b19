"""Works out what software a study needs, and fetches its archives to the control node."""
