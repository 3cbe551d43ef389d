"""Household tasks in TEACh's format, and the parts of ELBA, which asks when it is confused."""
