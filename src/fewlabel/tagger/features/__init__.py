"""Words to rows of a weight table, and what raw text says about each word."""
