"""What a browser tab has chosen and made. `settings` explains who owns it."""
