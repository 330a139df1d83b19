"""Errors, names, units and server options: what every other layer may use.

The host gets the files that benchlab.host imports, so this package keeps to Python 3.9's standard library.
"""
