"""The Regression page's tabs."""

import numpy as np
import streamlit as st

from core.api.regression import RegressionResult
from core.experiments.analyses.regression import errors_against_rank
from core.scenes.regression import RegressionScene
from core.solvers import LABELS

from ..player.charts import colour_of
from ..ui.downloads import download_table
from ..ui.figures import escaped, line, show_figure, signed_map
from ..ui.solver_page import SolverPage

MOST_SHOWN = 150


def error_against_rank(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not scene.hidden.any():
        st.caption("No rows are held out.")
        return
    traces = [
        line(LABELS[name], range(len(errors)), errors, colour_of(name))
        | ({} if np.ptp(errors) else {"mode": "lines"})
        for name, errors in page.playback.remember(
            "ranks", lambda: errors_against_rank(scene)
        ).items()
    ]
    show_figure("against rank", traces, "Rank", "Held-out RMSE")
    st.caption("Each ridge is cross-validated on the training rows alone.")


def coefficients(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not (run := page.finished_run()):
        return
    result = RegressionResult(run, scene.design)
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
        x_all, y_all = scene.data[:2]
        download_table(
            "Predictions for every row",
            "predictions.csv",
            lambda: y_all * 0 + result.predict(x_all),
        )


def loadings(page: SolverPage[RegressionScene]) -> None:
    scene = page.scene
    if not (run := page.finished_run()):
        return
    if not run.estimate.rank:
        st.caption("The fitted rank is 0: the predictors explain nothing, so there are no factors.")
        return
    tables = RegressionResult(run, scene.design).loadings()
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
