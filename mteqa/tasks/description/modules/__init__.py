"""What the three ops of description can be bound to."""
