"""The conventions of each annotation tool's export."""
