"""Makes the load on another host. The runner asks an agent there, so that a start needs no control node."""
