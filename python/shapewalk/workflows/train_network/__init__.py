"""Training the part network, on photographs of people and on figures that the project renders."""
