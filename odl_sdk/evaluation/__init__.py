"""Measures of how close generated layouts are to real pages. Start at `run.Evaluation`."""
