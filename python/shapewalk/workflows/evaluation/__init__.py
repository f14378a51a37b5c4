"""`shapewalk evaluate`: both papers' methods against labelled scenes."""
