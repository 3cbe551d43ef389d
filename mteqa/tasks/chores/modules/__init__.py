"""What the ops of household tasks can be bound to."""
