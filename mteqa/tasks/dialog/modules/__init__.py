"""What the ops of dialog navigation can be bound to."""
