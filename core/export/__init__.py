"""Runs, results and lessons as web pages that need no server, and no network."""

from .single import scene_html, to_html

__all__ = ["scene_html", "to_html"]
