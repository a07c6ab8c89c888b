"""Denoise and repair a picture that is already damaged."""

import streamlit as st

from core.scenes.repair import Repair
from pages.shared.features.repair import bench_of, show_brush
from pages.shared.features.repair_album import show_album, take_pictures
from pages.shared.ui.downloads import download_scene
from pages.shared.ui.messages import complain
from pages.shared.ui.page import Page
from pages.shared.ui.shortcuts import OwnFile

page = Page(Repair, OwnFile("picture", "Upload a picture"))
with st.sidebar:
    take_pictures(page)
    page.controls.show("strength", "colour_strength")
    with st.expander("More settings"):
        page.controls.show("*")
        page.controls.upload("mask", "A mask, white where pixels are lost")
    exporting = st.container()
    show_album(page)

example = (
    ""
    if "picture" in page.scene.files
    else "This example was damaged on purpose; upload your own. "
)
with page.preparing(
    f"{example}Paint over scratches and stains. Grain and dust are found without help."
):
    if fault := page.scene.drop_unfit_mask():
        complain(f"{fault} It is not used.")
    bench = bench_of(page)

painting, comparing = st.columns(2)
with painting:
    show_brush(page, bench)
with comparing:
    bench.show_comparison()
with exporting:
    bench.show_export(page)
    download_scene(page.scene, bench.files)
    bench.offer_web_page(page)
bench.show_noise()
