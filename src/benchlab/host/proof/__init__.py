"""Compares what a start asked for with what the server showed. The control node runs this too."""
