"""Training the part network, on figures that the project renders over clutter."""
