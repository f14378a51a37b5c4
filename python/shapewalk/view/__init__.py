"""What a person looks at: overlays, plots and the report."""
