"""The sequence tagger: its model, the ways to train it, and the estimator."""
