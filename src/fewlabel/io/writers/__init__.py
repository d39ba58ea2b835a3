"""Answers as files: their shape (`rows`, `spans`, `annotation`), their format, and where they may be written."""
