"""The grammar of English questions."""
