"""The engines that run our networks."""
