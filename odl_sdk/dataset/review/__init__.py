"""A blind comparison of two labellings or two models, in the browser."""
