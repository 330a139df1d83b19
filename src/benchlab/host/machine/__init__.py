"""What a host is, and how it is tuned.

This runs before anything is installed, so it uses the standard library only. Every function takes
the root under which /proc and /sys are found.
"""
