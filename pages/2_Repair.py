"""Denoise and repair a picture that is already damaged."""

import streamlit as st

from core.errors import InputError
from core.scenes.repair import Repair
from pages.shared.controls import Controls
from pages.shared.lab import introduce
from pages.shared.page import complain, start_page
from pages.shared.repair_bench import bench_of
from pages.shared.settings import settings_of

start_page("Repair")
settings = settings_of("repair")
repair = settings.read(Repair)
controls = Controls(settings, repair.form)

with st.sidebar:
    controls.upload(
        "picture",
        "Your picture: PNG, JPEG, WebP, TIFF or HEIC",
        lambda: settings.files.pop("mask", None),
    )
    controls.show("sigma")
    with st.expander("More settings"):
        controls.show("*")
        picture = settings.files.get("picture")
        controls.upload(
            "mask", "A mask, white where pixels are lost", of=picture and picture.digest
        )

notices = introduce(
    settings,
    "This example was damaged on purpose; upload your own. " * ("picture" not in settings.files)
    + "Paint over scratches and stains. Grain and dust are found without help.",
)
try:
    bench = bench_of(repair)
except InputError as error:
    with notices:
        complain(error)
    st.stop()

painting, comparing = st.columns(2)
with painting:
    bench.show_brush()
with comparing:
    bench.show_comparison()
with st.sidebar:
    bench.show_export()
