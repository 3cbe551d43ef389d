"""Navigation by dialog: the cooperative game of CVDN, and navigation from its history (NDH)."""
