"""`shapewalk batch`: many clips, on this machine or on a cluster."""
