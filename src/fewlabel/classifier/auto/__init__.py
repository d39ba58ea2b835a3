"""The default method: MHLE's hybrid model, with its choices made on held-out labels. `recipe` has the outline."""
