"""Writing predictions: their shape (`rows`, `spans`, `annotation`), their format, and where they may go."""
