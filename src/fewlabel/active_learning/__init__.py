"""Active learning: choosing the items that are most worth labelling, for either task. `selection` has the outline."""
