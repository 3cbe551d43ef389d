"""Self-contained HTML pages. Python gathers the data, and a script in the page draws it."""
