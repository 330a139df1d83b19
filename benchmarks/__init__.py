"""The lab's own cost, each figure a ratio within one run. `make bench` runs them."""
