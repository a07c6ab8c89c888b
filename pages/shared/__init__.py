"""What the pages have in common. Streamlit takes no file in a subfolder for a page."""
