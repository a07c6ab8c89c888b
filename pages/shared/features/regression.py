"""The Regression page's tabs."""

import streamlit as st

from core.api.regression import RegressionResult
from core.display.charts import colour_of
from core.display.traces import GREY, escaped, line, signed_map
from core.display.views.regression import MOST_SHOWN, loadings_of
from core.scenes.regression import RegressionScene

from ..ui.downloads import download_table
from ..ui.figures import show_figure
from ..ui.messages import say
from ..ui.solver_page import SolverPage
from ..ui.view import show_part

MOST_POINTS = 2000
ERRORS = {
    "count": st.column_config.NumberColumn("Values"),
    "rmse": st.column_config.NumberColumn("RMSE", format="%.4g"),
    "mean's rmse": st.column_config.NumberColumn("The mean's RMSE", format="%.4g"),
    "r2": st.column_config.NumberColumn("R²", format="%.3f"),
}


def say_what_was_done(scene: RegressionScene) -> None:
    with st.container():  # always there, so that the tabs keep their place
        if notes := scene.study.notes:
            say(" ".join(notes))


def coefficients(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not (run := page.finished_run()):
        return
    result = RegressionResult(run, scene.study)
    table, deviations = result.table(), result.coef_deviation()
    shown = table.iloc[1 : MOST_SHOWN + 1, :MOST_SHOWN]
    names = escaped(shown.columns), escaped(shown.index)
    x = {"title": "Response", "type": "category"}
    y = {"title": "Predictor", "type": "category", "autorange": "reversed"}
    st.caption("How much a response rises (red) or falls (blue) when a predictor rises by 1.")
    left, right = st.columns(2)
    with left:
        trace = signed_map(shown.to_numpy(), *names)
        show_figure("coefficients", [trace], x, y, height=460, title={"text": "Coefficients"})
    with right:
        if deviations is None:
            st.caption("The Gibbs sampler and variational Bayes also give each one's uncertainty.")
        else:
            trace = {"type": "heatmap", "z": deviations[:MOST_SHOWN, :MOST_SHOWN], "zmin": 0}
            trace |= {"x": names[0], "y": names[1], "colorscale": "Cividis"}
            title = {"text": "Posterior standard deviations"}
            show_figure("deviations", [trace], x, y, height=460, title=title)
    with st.container(horizontal=True):
        download_table("Download the coefficients", "coefficients.csv", lambda: table, index=True)
        if deviations is not None:
            spread = table.iloc[1:] * 0 + deviations
            download_table("Standard deviations", "deviations.csv", lambda: spread, index=True)


def predictions(page: SolverPage[RegressionScene]) -> None:
    study = page.scene.study
    if not (run := page.finished_run()):
        return
    result = RegressionResult(run, study)
    table = page.playback.remember(("predictions", run, run.iteration), result.predictions)
    errors, figure = st.columns(2)
    with errors:
        if study.hidden.any():
            st.dataframe(
                result.errors(),
                column_config=ERRORS,
                height="content" if len(study.data.responses) < 10 else "auto",
            )
            st.caption("On the held-out rows. R² is 1 for a perfect fit, and 0 for the mean.")
        download_table("Predictions for every row", "predictions.csv", lambda: table, index=True)
    with figure:
        name = page.notes.one_of("Response", study.data.responses)
        place = 2 + 2 * study.data.responses.index(name)
        traces = []
        for label, flags, colour in (
            ("Fitted", study.used & ~study.hidden, GREY),
            ("Held out", study.hidden, colour_of(result.solver)),
        ):
            rows = table[flags].iloc[:MOST_POINTS]
            points = line(
                label, rows.iloc[:, place], rows.iloc[:, place + 1], colour, mode="markers"
            )
            traces.append(points | {"hovertext": escaped(rows.index)})
        show_figure("predictions", traces, "True", "Predicted")
        st.caption("Each point is a row. Perfect predictions would lie on one rising line.")


def loadings(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not (run := page.finished_run()):
        return
    show_part("loadings", loadings_of(scene, run))
    if run.estimate.rank:
        tables = RegressionResult(run, scene.study).loadings()
        with st.container(horizontal=True):
            for table, noun in zip(tables, ("Predictor", "Response"), strict=True):
                name = f"{noun.lower()}-loadings.csv"
                download_table(f"{noun} loadings", name, table.copy, index=True)
