"""Labelled pages: importing, curating, plotting and reviewing them."""
