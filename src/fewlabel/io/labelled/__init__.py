"""Records to labelled data that a model can learn from, and what the user should know about it."""
