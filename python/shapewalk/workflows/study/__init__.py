"""`shapewalk study`: from a batch of clips to each subject's changes and the groups' means."""
