"""The body's parts and joints, a figure to render, and the results that describe a body."""
