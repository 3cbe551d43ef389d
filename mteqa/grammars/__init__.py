"""Text to Program: the program grammar and the English grammar."""
