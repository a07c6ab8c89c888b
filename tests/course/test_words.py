"""Nothing is used before it is explained, and all mathematics is in the glossary's notation."""

import re
from dataclasses import dataclass

import pytest

from core.course.card import card
from core.course.glossary import SYMBOLS, TERMS, terms_in, tokens_in
from core.course.lesson import Step, places
from core.course.mathematics import ACCOUNTS, mathematics
from core.course.prose import glossary_html, to_html
from core.course.reading import read_lessons
from core.course.typeset import mathml
from core.course.welcome import LEGEND, WELCOME
from core.solvers import SOLVERS
from core.solvers.svp import SVP

PLACES = places(read_lessons()[0])
FORMULA = re.compile(r"\$(.+?)\$")
ACRONYM = re.compile(r"\b[A-Z]{2,}[A-Za-z]*")
LAYOUT = re.compile(r"\\(text|operatorname|frac|sqrt|times|cdot|le|approx|textstyle)\b.*")


def words_of(step):
    """In the order in which a student meets them."""
    changes = [text for change in step.changes for text in (change.label, change.outcome)]
    texts = [step.text, step.question, *step.choices, step.explanation, *changes]
    return " ".join(" ".join(texts).split())


def unexplained(texts):
    """A term is explained where it is in bold, and an acronym where it is also spelt out."""
    known = set()
    for text in (FORMULA.sub("", each) for each in texts):
        yield from (each for each in ACRONYM.findall(text) if each not in TERMS)
        for match, entry in terms_in(text):
            if entry in known:
                continue
            known.add(entry)
            in_full = entry.meaning.partition(":")[0].lower()
            if text[: match.start()].count("**") % 2 == 0:
                yield match[0]
            elif ACRONYM.fullmatch(entry.name) and in_full not in text.lower():
                yield f"{entry.name} in full"


def unknown_symbols(formulas, own=()):
    tokens = {token for formula in formulas for token in tokens_in(formula)}
    return {each for each in tokens - {*SYMBOLS, *own} if not LAYOUT.fullmatch(each)}


def test_the_check_finds_a_term_that_comes_too_soon():
    texts = ["Its rank is 3.", "The **rank** of a **matrix**.", "**SVP** and XYZ take a matrix."]
    assert list(unexplained(texts)) == ["rank", "XYZ", "SVP in full"]
    assert unknown_symbols([r"\frac{k}{\zeta} + z \text{ and } X^\star"]) == {r"\zeta", "z"}


def test_the_course_and_the_home_page_explain_each_term_where_they_first_use_it():
    steps = [f"{words_of(place.step)} {place.lesson.title}" for place in PLACES]
    assert list(unexplained(steps)) == [] == list(unexplained([WELCOME, LEGEND]))


def test_every_symbol_and_acronym_is_in_the_glossary():
    texts = [words_of(place.step) for place in PLACES]
    texts += [entry.meaning for entry in (TERMS | SYMBOLS).values()]
    assert not unknown_symbols(each for text in texts for each in FORMULA.findall(text))
    texts += [kind.label for kind in SOLVERS] + [a.goal + a.notes for a in ACCOUNTS.values()]
    assert {each for text in texts for each in ACRONYM.findall(FORMULA.sub("", text))} <= {*TERMS}


@pytest.mark.parametrize("kind", SOLVERS, ids=lambda kind: kind.name)
def test_every_solver_is_typeset_in_the_one_notation(kind):
    account, html = ACCOUNTS[kind.name], mathematics([kind])
    assert not unknown_symbols(account.formulas, account.where)
    assert not account.where.keys() & SYMBOLS.keys()
    assert '<math xmlns="http://www.w3.org/1998/Math/MathML" display="block">' in html
    assert not re.search(r"<code>|[\\$]", html)


def test_a_students_solver_shows_its_own_docstring():
    @dataclass(frozen=True, kw_only=True)
    class Mine(SVP):
        """Halves $X$ for ever."""

    assert "for ever" in mathematics([Mine]) and "Jain" not in mathematics([Mine])


def test_steps_are_short_and_typeset():
    for step in (place.step for place in PLACES):
        assert len(step.text + step.question) < 440 and len(step.explanation) < 340
        assert step.answer is not None and not re.search(r"<code>|[\\$]|\*\*", card(step))
    assert not re.search(r"<code>|[\\$]", glossary_html())


def test_a_term_is_marked_once_and_never_inside_a_link():
    html = to_html("[Its rank](https://example.org), the Rank, the rank, and frankness.")
    assert re.findall(r'class="term"[^>]*>(\w+)', html) == ["Rank"]


def test_a_lecturers_text_stays_text():
    typed = r"<b>1 < 2</b> $\text{<b>}$ $\frac{<b>}{$"
    html = card(Step("matrices", typed, typed, text=typed, choices=(typed,)))
    assert "<b>" not in html and "&lt;b&gt;1 &lt; 2" in html


def test_script_letters_are_ones_that_every_browser_shows():
    assert re.sub("<.*?>", "", mathml(r"\mathcal A \mathbb E \mathbb R \arg")) == "𝒜𝔼ℝarg"
