"""Shortcuts for the built-in ops on sets, whose reference meanings would try every subset.

Each gives the same value as its op's reference meaning in every world, and is tested against it.
"""
