"""Follows each person through a clip, and fits them in every frame."""
