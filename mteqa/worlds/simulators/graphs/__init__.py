"""Worlds of viewpoints joined by edges, as Matterport's scans are navigated.

Axes are Matterport's: metres, with z up. A heading is in radians, clockwise from +y.
"""
