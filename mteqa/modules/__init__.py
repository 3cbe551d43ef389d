"""What ops can be bound to."""
