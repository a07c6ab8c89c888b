"""Low-Rank Lab. Start it with: streamlit run app.py

Streamlit imports this file once, for the server, and then runs it for each visit to the home page.
"""

import streamlit as st
from starlette.middleware import Middleware

from pages.shared.server.guard import Guard
from pages.shared.server.lifespan import lifespan
from pages.shared.server.routes import routes

if __name__ == "__main__":
    from pages.shared.features.home import show_home

    show_home()
else:
    app = st.App(__file__, routes=routes(), middleware=[Middleware(Guard)], lifespan=lifespan)
