"""Figures by Matplotlib, which need no browser. Import these modules only where they are used."""
