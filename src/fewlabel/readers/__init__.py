"""Files to text and labelled records."""
