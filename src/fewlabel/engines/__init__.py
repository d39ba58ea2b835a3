"""Ways to map a function over pieces of work. They know nothing of models."""
