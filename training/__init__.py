"""Making models: the network, its examples and the training loop."""
