"""The built-in ops: each with its signatures, its reference meaning and its procedure."""
