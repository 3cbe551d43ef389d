"""A house's annotations, and the kinds and colours of the things in one."""
