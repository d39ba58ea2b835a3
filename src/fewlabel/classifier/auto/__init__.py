"""The default method: MHLE's hybrid, steered by held-out labels. `recipe` has the outline."""
