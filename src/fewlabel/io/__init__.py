"""Input and output: files to records and labelled data, and answers and pages to files."""
