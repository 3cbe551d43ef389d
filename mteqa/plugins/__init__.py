"""Finding what a researcher brings: a Python object, `file.py:name` or an entry point."""
