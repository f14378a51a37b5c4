"""Articulated contours by sequential Monte Carlo (Zhang, Collins and Liu, 2004)."""
