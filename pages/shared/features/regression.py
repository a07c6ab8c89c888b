"""The Regression page's tabs."""

import numpy as np
import streamlit as st

from core.api.regression import RegressionResult
from core.display.charts import colour_of
from core.display.traces import GREY, escaped, line, signed_map
from core.experiments.analyses.regression import errors_against_rank
from core.scenes.regression import RegressionScene
from core.solvers import LABELS

from ..ui.downloads import download_table
from ..ui.figures import show_figure
from ..ui.messages import say
from ..ui.solver_page import SolverPage

MOST_SHOWN, MOST_POINTS = 150, 2000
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


def error_against_rank(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not scene.study.hidden.any():
        st.caption("No rows are held out.")
        return
    traces = [
        line(LABELS[name], range(len(errors)), errors, colour_of(name))
        | ({} if np.ptp(errors) else {"mode": "lines"})
        for name, errors in page.playback.remember(
            "ranks", lambda: errors_against_rank(scene)
        ).items()
    ]
    show_figure("against rank", traces, "Rank", f"Held-out RMSE, {scene.unit}".rstrip(", "))
    st.caption("Each ridge is cross-validated on the training rows alone.")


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


def loadings(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not (run := page.finished_run()):
        return
    if not run.estimate.rank:
        st.caption("The fitted rank is 0: the predictors explain nothing, so there are no factors.")
        return
    tables = RegressionResult(run, scene.study).loadings()
    for column, table, noun in zip(st.columns(2), tables, ("Predictor", "Response"), strict=True):
        with column:
            shown = table.iloc[:MOST_SHOWN]
            trace = signed_map(shown.to_numpy(), list(shown.columns), escaped(shown.index))
            y = {"title": noun, "type": "category", "autorange": "reversed"}
            show_figure(f"{noun} loadings", [trace], "", y, height=460)
            download_table(
                f"{noun} loadings", f"{noun.lower()}-loadings.csv", table.copy, index=True
            )
    st.caption("The predictors' loadings make each factor; the responses' say what it drives.")
