"""What the wizard shows of a recipe, and what its fields mean."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from anticip.errors import AnticipError, FileError
from anticip.formats.dmatrix.links import FALSE_ALARM, NON_DETECT
from anticip.formats.fmea.preview import Preview, ScalePreview
from anticip.formats.fmea.scales import Scale, scale_of
from anticip.model import ROLES, Model
from anticip.tables import Question, column_letter, fold
from anticip.tables.cells import readings
from anticip.ui import pasting
from anticip.ui.importing.recipe import Recipe

OWN = "own numbers"
_MOST_COLUMNS, _MOST_LETTERS, _MOST_STEPS = 100, 160, 40


class Option(msgspec.Struct):
    """A keyword of the importer. `choices` maps each label to the keyword's value."""

    keyword: str
    label: str
    type: Literal["choice", "number", "text"]
    hint: str = ""
    choices: dict[str, Any] = {}
    value: str = ""


def _choice(keyword: str, label: str, choices: dict[str, Any], hint: str = "") -> Option:
    return Option(keyword, label, "choice", hint, choices)


_MISSION = Option("mission_time", "Mission time", "number", "hours")
_BRANCHES = _choice("branches", "Group", {"as in the file": None, "by branch": True})
_ENCODING = Option("encoding", "Encoding", "text", "guessed")
_OF_TESTS = [
    _choice(
        "cells",
        "Cells hold",
        {"guessed": None, "marks": "marks", "probabilities": "probability", "percents": "percent"},
    ),
    Option("false_alarm", "False alarm", "number", str(FALSE_ALARM)),
    Option("non_detect", "Non-detect", "number", str(NON_DETECT)),
]
_OF_SHEETS = [
    _MISSION,
    Option("rate_per", "Rates are per", "number", "hours, as titled"),
    _choice("decimal", "Decimal mark", {"guessed": None, "point": ".", "comma": ","}),
    _ENCODING,
]
_OF_FMEAS = [
    _choice(
        "split",
        "Split lists at",
        {"lines, bullets": None, "commas too": [","], "slashes too": [" / "], "nothing": False},
    ),
    _choice("controls", "Controls", {"left out": None, "become tests": True}),
    _choice("revised", "Ratings", {"before actions": None, "after actions": True}),
]
_OF_MATRICES = [
    _choice(
        "misses",
        "Test model",
        {"guessed": None, "independent": "independent", "shared": "shared", "line failure": "line"},
    ),
    Option("mtbf", "MTBF", "number", "where there is none"),
    Option("mttr", "MTTR", "number", "where there is none"),
]


def options(recipe: Recipe) -> tuple[list[Option], list[Option]]:
    """The main options and the further ones, each with its present value."""
    trial, found = recipe.trial, recipe.trial.sheet
    if found is None:
        main = [_MISSION, _BRANCHES] * (trial.reader == "read_fault_tree") + [_ENCODING]
        return _filled(main, recipe.keywords), []
    main = [Option("header", "Header row", "number")]
    if len(found.sheets) > 1:
        main.insert(0, _choice("sheet", "Sheet", {str(name): name for name in found.sheets}))
    if found.kind == "dmatrix":
        main += [_choice("faults_in", "Faults are in", {"rows": "rows", "columns": "columns"})]
        main += _OF_TESTS
        more = _OF_MATRICES + _OF_SHEETS
    else:
        more = _OF_FMEAS + _OF_TESTS * ("tests" in found.columns) + _OF_SHEETS
    guessed = {"sheet": found.sheet, "header": found.header, "faults_in": found.faults_in}
    values = guessed | dict(recipe.keywords)
    return _filled(main, values), _filled(more, values)


def _filled(given: list[Option], values: Mapping[str, Any]) -> list[Option]:
    def text(option: Option) -> str:
        value = values.get(option.keyword)
        if option.type == "choice":
            return next((label for label, each in option.choices.items() if each == value), "")
        return "" if value is None else str(value)

    return [msgspec.structs.replace(option, value=text(option)) for option in given]


def entered(recipe: Recipe, keyword: str, text: str) -> Recipe:
    """The recipe after a choice or some typing in the field of a keyword."""
    found = recipe.trial.sheet
    if found and keyword in found.scales:
        return recipe.stating(keyword, _own(found.scales[keyword]) if text == OWN else text)
    option = next((o for each in options(recipe) for o in each if o.keyword == keyword), None)
    if option is None or (option.type == "choice" and text not in option.choices):
        raise FileError(f"{recipe.path.name} has no option {keyword}={text!r}.")
    if option.type == "choice":
        return recipe.stating(keyword, option.choices[text])
    if option.type == "text":
        return recipe.stating(keyword, text.strip() or None)
    value = pasting.optional_number(text, option.label)
    return recipe.stating(keyword, int(value) if value and value.is_integer() else value)


def _own(scale: ScalePreview) -> dict[str, float]:
    """The scale's numbers for the ratings that the sheet uses, as a start for the user's own."""
    return {key.upper(): value for key, value in _steps(scale) if value is not None}


def _steps(scale: ScalePreview) -> list[tuple[str, float | None]]:
    """A scale's ratings with their numbers, and then those in the sheet that it lacks."""
    if scale.name == "as written":
        return [(fold(text), pasting.number(text)) for text in scale.seen]
    lacking = {fold(text): None for text in scale.seen if fold(text) not in scale.table}
    # If the sheet uses none of the scale, the scale's own ratings are only in the way.
    kept = scale.table if len(lacking) < len(scale.seen) or scale.name == "given" else {}
    return list((kept | lacking).items())


def rescaled(recipe: Recipe, rating: str, step: str, text: str) -> Recipe:
    """The recipe with one number of a scale typed, which makes the scale the user's own."""
    found = recipe.trial.sheet
    if found is None or rating not in found.scales:
        raise FileError(f"{recipe.path.name} has no column of {rating}. Choose one first.")
    value = pasting.optional_number(text, f"{rating} {step}")
    most = float("inf") if rating == "severity" else 1
    if value is not None and not 0 <= value <= most:
        wanted = "0 or more" if rating == "severity" else "a probability, such as 0.01 or 1/400"
        raise FileError(f"{rating} {step} must be {wanted}, not {text.strip()}.")
    table: dict[str, float | None] = {**_own(found.scales[rating]), step.upper(): value}
    return recipe.stating(rating, {key: each for key, each in table.items() if each is not None})


def _number(rating: str, value: float | None) -> str:
    if value is None:
        return ""
    if rating == "occurrence" and 0 < value <= 0.5 and abs(1 / value - round(1 / value)) < 1e-6:
        return f"1/{round(1 / value):,}"
    return f"{value:.3g}"


def _scale(rating: str, scale: ScalePreview) -> dict[str, Any]:
    used = {fold(text) for text in scale.seen}
    # These scales take a rating for the number itself, so they have no table.
    is_direct = scale.name in ("relative", "probability", "percent")
    steps = [] if is_direct else _steps(scale)[:_MOST_STEPS]
    return {
        "rating": rating,
        "name": OWN if scale.name == "given" else scale.name,
        "choices": [*scale.choices, OWN],
        "fits": scale.fits,
        "seen": scale.seen[:_MOST_STEPS],
        "steps": [(key.upper(), _number(rating, value), key in used) for key, value in steps],
    }


def sheet_of(found: Preview) -> dict[str, Any]:
    width = max(map(len, found.rows.values()), default=0)
    shown = min(width, _MOST_COLUMNS)
    fields = {column: name for name, held in found.columns.items() for column in held}
    return {
        "kind": found.kind,
        "header": found.header,
        "letters": [column_letter(column) for column in range(shown)],
        "unshown": width - shown,
        "rows": [
            (n, [cell[:_MOST_LETTERS] for cell in row[:shown]]) for n, row in found.rows.items()
        ],
        "fields": found.fields if found.titles else (),
        "assigned": [fields.get(column, "") for column in range(shown)],
        "scales": [_scale(rating, scale) for rating, scale in found.scales.items() if scale.seen],
    }


_PROMPTS = {
    "sheet": "Which one do you want?",
    "faults_in": "Are they in the rows or in the columns?",
    "columns": "Say above each column what it holds, or click the number of the header row.",
    "header": "Click the number of the row with the column names.",
    "decimal": "Which is the decimal mark?",
    "cells": "What do the cells hold?",
}


def _holds(scale: Scale, ratings: list[str]) -> bool:
    """Whether most of these ratings are on a scale, which is then worth offering."""
    figures = (next(iter(readings(text).values()), None) for text in ratings)
    values = [scale.value(text, figure) for text, figure in zip(ratings, figures, strict=True)]
    return values.count(None) * 4 <= len(values)


def question_of(recipe: Recipe, problem: AnticipError) -> dict[str, Any]:
    """A problem, with the controls that settle it in place of the advice meant for Python."""
    keyword = problem.keyword if isinstance(problem, Question) else ""
    found, prompt, answers = recipe.trial.sheet, _PROMPTS.get(keyword), []
    if found and keyword in found.scales:
        prompt = "Choose its scale, from least to most serious, or type its numbers below."
        if keyword != "severity" and "severity" in found.scales:
            prompt += " If severity runs backwards, change its scale too."
        scale = found.scales[keyword]
        answers = [name for name in scale.choices if _holds(scale_of(keyword, name), scale.seen)]
    for option in (o for each in options(recipe) for o in each if o.keyword == keyword):
        asked = problem.choices if isinstance(problem, Question) else ()
        answers = [label for label, value in option.choices.items() if value in asked]
    text = str(problem)
    if prompt:
        text = re.sub(r"(?<=\.) (Pass|Choose one|Name it|Or pass)\b.*", "", text) + f" {prompt}"
    return {"text": text, "keyword": keyword, "answers": answers, "isQuestion": bool(prompt)}


def outcome_of(model: Model, present: Model) -> dict[str, Any]:
    """What an import would bring, and how many of its names the present model has too."""
    roles = Counter(node.role for node in model.nodes.values())
    remarks = model.report.remarks if model.report else ()
    return {
        "roles": [(role, roles[role]) for role in ROLES if roles[role]],
        "arcs": len(model.arcs),
        "placeholders": sum(node.placeholder for node in model.nodes.values()),
        "leftOut": sum(each.kind == "left out" and bool(each.place) for each in remarks),
        "shared": sum(name in present.nodes for name in model.nodes),
    }
