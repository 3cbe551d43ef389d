"""The networks of section 4 of the MT-EQA paper, and those that it compares them with."""
