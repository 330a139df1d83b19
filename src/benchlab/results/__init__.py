"""The results folder: its layout, and what its raw files say."""
