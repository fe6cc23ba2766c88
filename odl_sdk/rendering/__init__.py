"""Finished pages from layouts."""
