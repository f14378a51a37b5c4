"""A page in the browser on which results are checked and corrected."""
