"""The course as a folder of web pages, with every step and every suggested change worked out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from html import escape
from urllib.parse import quote

from ..course.card import card
from ..course.lesson import Lesson, Place, places
from ..course.prose import glossary_html
from ..errors import InputError
from .document import Document, Part, file_of, shared_files
from .footer import footer
from .link import Link
from .parts import words
from .studio import Studio

INDEX, GLOSSARY = "index.html", "glossary.html"
Tell = Callable[[str], None]


def chosen_from(lessons: Mapping[str, Lesson], names: Iterable[str]) -> dict[str, Lesson]:
    """Those that match any of the names. A part's heading passes to the first of its own."""
    patterns = [name.removesuffix(".toml") for name in names]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in lessons):
            raise InputError(f"There is no lesson {pattern}. Choose from {', '.join(lessons)}.")
    chosen, heading = {}, ""
    for name, lesson in lessons.items():
        heading = lesson.part or heading
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            chosen[name], heading = replace(lesson, part=heading), ""
    return chosen


def site_files(
    lessons: Mapping[str, Lesson], title: str, studio: Studio, tell: Tell
) -> dict[str, str]:
    """Each file's text, by its path within the site."""
    course, files = places(lessons), shared_files()
    documents = {INDEX: _index(lessons, title), GLOSSARY: _glossary(title)}
    for at, place in enumerate(course):
        number = list(lessons).index(place.lesson.name) + 1
        if not place.index:
            tell(f"Lesson {number} of {len(lessons)}: {place.lesson.title}")
        neighbours = course[at - 1] if at else None, course[at + 1] if course[at + 1 :] else None
        header = _header(place, number, *neighbours)
        page = Document(f"{place.lesson.title} · {title}", header, card(place.step))
        documents[_file(place)] = _with_pictures(page, place, studio, tell)
    for name, document in documents.items():
        files |= {file_of(pack): pack.script for pack in document.packs()}
        files[name] = document.in_site()
    return files


def _with_pictures(page: Document, place: Place, studio: Studio, tell: Tell) -> Document:
    def shown(change: int | None) -> tuple[list[Part], Link | None]:
        try:
            link = Link.of_step(place, change)
            return studio.parts(link), link
        except InputError as error:  # a step that needs the student's own file keeps its words
            step = f"Step {place.index + 1} of {place.lesson.name}"
            tell(f"{step} has a note, and no picture: {error}")
            return [words(f"This needs the app. {error}")], None

    parts, link = shown(None)
    changes = [shown(change)[0] for change in range(len(place.step.changes))]
    page = replace(page, parts=parts, changes=changes)
    if not link:
        return page
    beneath = f'{footer(link)}<p><a href="{GLOSSARY}">Glossary</a></p>'
    return replace(page, footer=beneath, withheld=link.withholds, presenting=link.presenting)


def _file(place: Place) -> str:
    return f"{place.lesson.name}-step-{place.index + 1}.html"


def _link(place: Place, label: str, relation: str = "bookmark") -> str:
    return f'<a href="{quote(_file(place))}" rel="{relation}">{escape(label)}</a>'


def _header(place: Place, number: int, before: Place | None, after: Place | None) -> str:
    lesson, links = place.lesson, [f'<a href="{INDEX}" rel="contents">Lessons</a>']
    if before:
        links.append(_link(before, "Back", "prev"))
    if after:
        links.append(_link(after, "Next" if after.index else "Next lesson", "next"))
    else:
        links.append(f'<a href="{INDEX}" rel="next">Finish</a>')
    steps = f"Step {place.index + 1} of {len(lesson.steps)}" if len(lesson.steps) > 1 else ""
    heading = f"<h1>{number}. {escape(lesson.title)} <small>{steps}</small></h1>"
    return f"{heading}<nav>{''.join(links)}</nav>"


def _index(lessons: Mapping[str, Lesson], title: str) -> Document:
    first = Place(next(iter(lessons.values())))
    welcome = (
        "Each step shows something and asks what you expect. Make your prediction, try it, and "
        "then open Explain. Tap a dotted word or a formula for its meaning."
    )
    contents = (
        f'<div class="contents"><h1>{escape(title)}</h1><p>{welcome}</p>'
        f'<nav>{_link(first, "Start the course", "next")} <a href="{GLOSSARY}">Glossary</a></nav>'
        f"{''.join(_lists(list(lessons.values())))}</div>"
    )
    return Document(title, footer=contents)


def _lists(lessons: list[Lesson]) -> Iterator[str]:
    """One for each part of the course, numbered throughout."""
    starts = [at for at, lesson in enumerate(lessons) if lesson.part or not at]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        if lessons[start].part:
            yield f"<h2>{escape(lessons[start].part)}</h2>"
        items = "".join(
            f"<li>{_link(Place(lesson), lesson.title)} <small>{_length(lesson)}</small></li>"
            for lesson in lessons[start:end]
        )
        yield f'<ol start="{start + 1}">{items}</ol>'


def _length(lesson: Lesson) -> str:
    return f"{len(lesson.steps)} steps" if len(lesson.steps) > 1 else "1 step"


def _glossary(title: str) -> Document:
    header = f'<h1>Glossary</h1><nav><a href="{INDEX}" rel="contents">Lessons</a></nav>'
    return Document(f"Glossary · {title}", header, footer=glossary_html())
