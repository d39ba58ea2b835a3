"""Choosing the items that are most worth labelling, for either task. `choice` has the outline."""
