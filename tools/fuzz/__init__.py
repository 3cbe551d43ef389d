"""A fuzzer for both grammars and every reader. Only the project's own errors may come out."""
