"""What each annotation tool means by its export."""
