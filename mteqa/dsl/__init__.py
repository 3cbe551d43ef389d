"""The typed language: types, op signatures, programs, the checker, the printer, the lexicon."""
