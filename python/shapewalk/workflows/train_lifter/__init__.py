"""Trains the lifter on motions that are varied, filmed and tracked in simulation."""
