"""The Ratings page's top tens: whose, in which order, and how good they are."""

from functools import cached_property
from typing import TYPE_CHECKING

import streamlit as st

from core.errors import InputError
from core.experiments.analyses.ratings import busiest_users, popular_items
from core.ratings.ranking import ORDERS, Order
from core.running.run import Run
from core.scenes.ratings import RatingsScene

from ..server.cpu_queue import GATE
from ..ui.downloads import download, download_scene, download_table
from ..ui.solver_page import SolverPage

if TYPE_CHECKING:
    import pandas as pd

MOST_CHOICES, SAVED_DRAWS = 2000, 30
COLUMNS = {
    "title": st.column_config.TextColumn(width=250),
    "because you liked": st.column_config.TextColumn(width=220),
    "prediction": st.column_config.NumberColumn("rating", format="%.2f", help="As predicted."),
    "low": st.column_config.NumberColumn("90% from", format="%.2f"),
    "high": st.column_config.NumberColumn("90% to", format="%.2f"),
    "chance": st.column_config.NumberColumn(
        format="percent", help="That this is the next item that they choose, and that they like it."
    ),
}
SCORES = {name: st.column_config.NumberColumn(format="%.3f") for name in ("NDCG@10", "Recall@10")}


class Recommender:
    """What is worth keeping from one rerun to the next."""

    def __init__(self, scene: RatingsScene, run: Run | None = None) -> None:
        self.scene, self.model = scene, scene.model(run)
        self.orders: list[Order] = [
            order for order in ORDERS if order != "rating" or not scene.ratings.implicit
        ]

    @cached_property
    def qualities(self) -> dict[Order, dict[str, float]]:
        found = {by: self.model.ranking_quality(self.scene.parts[1], by) for by in self.orders}
        return {by: quality for by, quality in found.items() if quality}


def has_no_ratings(scene: RatingsScene) -> bool:
    try:
        return scene.source == "upload" and scene.ratings.implicit
    except InputError:  # the import view says why
        return False


def recommend_from_choices(page: SolverPage[RatingsScene]) -> None:
    """The whole page for a file of clicks, where there is no rating for a solver to predict."""
    scene = page.scene
    with page.preparing("These data say only who chose what. That is enough to recommend from."):
        recommender = page.desk.work(scene.page, scene.identity, lambda: Recommender(scene))
    _show(page, recommender)
    download_scene(scene, lambda: scene.used)


def recommendations(page: SolverPage[RatingsScene]) -> None:
    if run := page.finished_run():
        key = "recommender", run, run.iteration
        _show(page, page.playback.remember(key, lambda: Recommender(page.scene, run)))


def _show(page: SolverPage[RatingsScene], recommender: Recommender) -> None:
    model, notes = recommender.model, page.notes
    asking, answer = st.columns([1, 3], gap="medium")
    with asking:
        who = notes.one_of("For", ["A user in the data", "Me"], st.radio, horizontal=True)
        user = _my_ratings(page) if who == "Me" else _chosen_user(page)
        by = notes.one_of("Rank by", recommender.orders, st.radio, format_func=ORDERS.get)
    with answer:
        with st.spinner("Learning who chooses what"), GATE.ahead():
            table = model.recommend(user, by=by)
        if table.empty:
            st.markdown("Every item has been rated already, so nothing is left to recommend.")
        else:
            shown = [name for name in COLUMNS if name in table]
            st.dataframe(table, hide_index=True, column_config=COLUMNS, column_order=shown)
        with st.container(horizontal=True):
            download_table("Download these", "recommendations.csv", lambda: table)
            download_table("Everyone's top ten", "top-ten.csv", lambda: model.recommend_all(by=by))
            download("The model", "model.npz", lambda: model.to_bytes(SAVED_DRAWS))
    with st.spinner("Judging the top tens"), GATE.ahead():
        qualities = recommender.qualities
    if not qualities:
        st.caption("Nothing that a known user liked is held out, so the lists cannot be judged.")
        return
    scores, meaning = st.columns(2, gap="large")
    scores.dataframe(_as_table(qualities), column_config=SCORES)
    training = model.training
    liked = "chose" if training.ratings.implicit else f"rated {training.liked_from:g} or more"
    meaning.caption(
        f"Each top ten is checked against the held-out items that its user {liked}, for "
        f"{qualities['choice']['users']:,} users. Recall is the share of those that it finds. NDCG "
        "counts a find for more the nearer the top it is, and is 1 for a perfect list."
    )
    if "rating" in qualities:
        meaning.caption(
            "People rate only what they choose. So a high predicted rating says that they would "
            "like an item if they chose it, not that they ever would."
        )


def _as_table(qualities: dict[Order, dict[str, float]]) -> "pd.DataFrame":
    import pandas as pd

    rows = {ORDERS[by]: [each["ndcg"], each["recall"]] for by, each in qualities.items()}
    return pd.DataFrame(rows, list(SCORES)).T.rename_axis("Ranked by")


def _chosen_user(page: SolverPage[RatingsScene]) -> str:
    """A list that can also be typed in swallows a first key that spells its present choice."""
    scene, notes = page.scene, page.notes
    picked, typed = (f"picks from {scene.source}: {what}" for what in ("user", "id"))
    users, text = busiest_users(scene.ratings, MOST_CHOICES), notes.get(typed, "")
    user = text.strip() or notes.get(picked, users[0])

    def pick(new: str) -> None:
        notes.set(picked, new)
        notes.set(typed, "")

    offered = users if user in users else [user, *users]
    key = page.desk.views.key("user", user, pick, offered)
    st.selectbox("User", offered, offered.index(user), _called, key)
    st.text_input("Or type any user's id", text, key=notes.key(typed, text))
    if user not in scene.training.ratings.users:
        st.caption("This user has no training ratings, so these are what anyone new would get.")
    return str(user)


def _called(user: str) -> str:
    return user if user.lower().startswith("user") else f"User {user}"


def _my_ratings(page: SolverPage[RatingsScene]) -> dict[str, float]:
    training, mine = page.scene.training, dict[str, float]()
    (low, high), titles = training.span, training.ratings.titles
    popular = popular_items(training.ratings, MOST_CHOICES)
    opinions = {"I love": high, "I find middling": (low + high) / 2, "I dislike": low}
    if training.ratings.implicit:
        opinions = {"I chose": high}
    for opinion, rating in opinions.items():
        picked = page.notes.some_of(
            opinion if training.ratings.implicit else f"{opinion} ({rating:g})",
            popular,
            f"picks from {page.scene.source}: {opinion}",
            format_func=lambda item: titles.get(item, item),
        )
        mine |= dict.fromkeys(picked, rating)
    return mine
