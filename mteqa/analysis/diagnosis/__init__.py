"""Finding what fails, by swapping modules for their oracles."""
