"""From measurements to verdicts: cells, their pairs, intervals, and the gate."""
