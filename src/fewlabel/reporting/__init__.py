"""Whether the raw text helped: a report on one model, and a comparison of methods and of amounts of data."""
