"""Whole jobs: runs into a folder, the demo, batches, training and evaluation."""
