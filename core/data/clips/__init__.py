"""Reading, writing and drawing clips."""
