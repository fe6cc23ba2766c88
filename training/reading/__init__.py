"""Training the reading model: `python -m odl_sdk.training.reading --help`."""
