"""Tables, charts and highlighted text as HTML, for pages and notebooks. Users' text is always escaped."""
