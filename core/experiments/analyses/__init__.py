"""Closer looks at one scene, for the tabs beneath the player."""
