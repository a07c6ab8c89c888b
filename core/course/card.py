"""A step as HTML, for the live page and the static site. Only its changes need a script."""

from html import escape

from .lesson import Step
from .prose import Prose, plain

AS_IT_WAS = -1  # the button that undoes a change


def card(step: Step) -> str:
    prose = Prose(step.question + step.explanation)
    asking = prose.html(step.text) + f'<div class="question">{prose.html(step.question)}</div>'
    telling = (
        f'<div class="explanation">{prose.html(step.explanation)}</div>{_changes(step, prose)}'
    )
    return (
        '<section class="prose card">'
        f'<div class="asking">{asking}{_choices(step, prose.id)}</div>'
        f'<details class="telling"><summary>Explain</summary>{telling}</details>'
        f"{prose.meanings}</section>"
    )


def _choices(step: Step, group: str) -> str:
    labels = "".join(
        f'<label class="{_verdict(step, place)}"><input type="radio" name="{group}">'
        f"<span>{plain(choice)}</span></label>"
        for place, choice in enumerate(step.choices)
    )
    return labels and f'<div class="choices" role="radiogroup" aria-label="Predict">{labels}</div>'


def _verdict(step: Step, place: int) -> str:
    return "" if step.answer is None else "right" if place == step.answer else "wrong"


def _changes(step: Step, prose: Prose) -> str:
    """`showChange` in lesson.js marks the one that is in force, and shows its outcome."""
    if not step.changes:
        return ""
    labels = {place: change.label for place, change in enumerate(step.changes)}
    buttons = "".join(
        f'<button type="button" data-change="{place}">{escape(label)}</button>'
        for place, label in (labels | {AS_IT_WAS: "As it was"}).items()
    )
    outcomes = "".join(
        f'<div data-outcome="{place}" hidden>{prose.html(change.outcome)}</div>'
        for place, change in enumerate(step.changes)
    )
    return f'{outcomes}<div class="changes"><b>Now try</b>{buttons}</div>'
