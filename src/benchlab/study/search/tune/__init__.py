"""Finds the few changes that make one variant better."""
