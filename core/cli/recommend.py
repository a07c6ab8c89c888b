"""Recommend from a model that `ratings --save` wrote."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..api.ratings import load_model
from ..errors import InputError
from ..ratings.model import RatingsModel
from ..ratings.quality import TOP
from ..ratings.ranking import ORDERS
from .flags import progress, tell
from .output import check_output, write_table


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--user", metavar="ID", help="by default, everyone")
    who.add_argument("--likes", nargs="+", metavar="ITEM", help="a newcomer's liked items, by id")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write the list, not print it")
    add_ranking_flags(parser)


def add_ranking_flags(parser: ArgumentParser) -> None:
    meanings = "; ".join(f"{name}: {label.lower()}" for name, label in ORDERS.items())
    parser.add_argument("--by", choices=ORDERS, default="choice", help=meanings)
    parser.add_argument("--count", type=int, default=TOP, help="items for each user")


def execute(arguments: Namespace) -> None:
    check_output(arguments.out, arguments.model)
    user = arguments.likes or arguments.user
    if user is None and not arguments.out:
        raise InputError("Give --user or --likes, or --out to write everyone's list.")
    model = load_model(arguments.model)
    if user is None:
        write_everyones(model, arguments.out, arguments)
        return
    table = model.recommend(user, arguments.count, by=arguments.by)
    if not arguments.likes and not model.knows(user):
        tell(f"The model has no ratings by {user}, so this is what anyone new would get.")
    if arguments.out:
        write_table(arguments.out, table)
    elif table.empty:
        tell("Every item has been rated already, so nothing is left to recommend.")
    else:
        print(table.to_string(index=False, float_format="{:.3g}".format))


def write_everyones(model: RatingsModel, path: Path, arguments: Namespace) -> None:
    with progress("Recommending") as report:
        table = model.recommend_all(arguments.count, by=arguments.by, progress=report)
    write_table(path, table)
