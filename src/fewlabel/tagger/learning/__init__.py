"""The ways to train a tagger: the default recipe, the method as published, and a warm start."""
