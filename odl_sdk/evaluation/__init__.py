"""Measures of how close generated layouts are to real pages. Start at `odl_sdk.evaluation.run.evaluate`."""
