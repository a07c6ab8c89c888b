"""What the app adds to Streamlit's server, and what all its users share."""
