"""The public calls: each opens its input and runs the stages."""
