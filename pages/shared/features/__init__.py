"""What each page has of its own."""
