"""The server's half of the player: runs, and pictures of their iterates."""
