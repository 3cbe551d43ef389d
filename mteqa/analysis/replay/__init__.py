"""Reading a stored episode back, and running it again."""
