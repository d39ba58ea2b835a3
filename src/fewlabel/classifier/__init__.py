"""The text classifier: MHLE, the systems that its paper compares it with, and the default built on it."""
