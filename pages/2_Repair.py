"""Denoise and repair a picture that is already damaged."""

import streamlit as st

from core.errors import InputError
from core.scenes.repair import Repair
from pages.shared.lab import introduce, open_page
from pages.shared.page import complain
from pages.shared.repair_bench import bench_of
from pages.shared.takeaway import download_scene

repair, controls = open_page("repair", Repair)
settings = controls.settings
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
with notices:
    try:
        if fault := repair.drop_unfit_mask():
            complain(f"{fault} It is not used.")
        bench = bench_of(repair)
    except InputError as error:
        complain(error)
        st.stop()

painting, comparing = st.columns(2)
with painting:
    bench.show_brush()
with comparing:
    bench.show_comparison()
with st.sidebar:
    bench.show_export()
    download_scene("repair", repair.form, bench.files)
