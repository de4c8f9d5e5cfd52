"""Plots. Each takes and returns matplotlib axes, and matplotlib is imported only to draw."""
