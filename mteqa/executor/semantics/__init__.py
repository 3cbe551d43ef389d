"""What programs mean: the base language's ops, and their reference semantics."""
