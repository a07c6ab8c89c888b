"""What is drawn of runs and results, as plain data: for the pages and for exported files alike."""
