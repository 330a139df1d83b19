"""The drivers that call `run_study` in a loop: explain and bisect."""
