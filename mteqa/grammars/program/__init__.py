"""The grammar of .eqa programs and of the paper's chains."""
