"""Tables, charts and highlighted text as HTML, for pages and notebooks. Users' text stays text in all of it."""
