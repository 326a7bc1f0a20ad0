"""The Coverage screen: the map, what an agent gets at one path, and declaring."""

import functools
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response
from pydantic import BaseModel

from resolver.model.errors import PolicyError, RulewalkError
from resolver.render import explain, listing, show
from resolver.render.coverage import row_words
from resolver.service import browse, context, declare
from resolver.web import replies
from resolver.web.approved import ROWS_A_PAGE
from resolver.web.site import CurrentVisit, Visit

router = APIRouter()


class DeclarationForm(BaseModel):
    shortcut: str
    repo: str
    decision: Literal["exempt", "inherit", "required"] | None = None
    why: str = ""
    until: str = ""
    inherit_from: str = ""


@router.get("/coverage")
def coverage(visit: CurrentVisit, q: str = "", kind: str = "", page: int = 1) -> Response:
    rows = browse.coverage_rows(visit.snapshot, browse.Search(q, "", kind))
    return replies.page(
        visit,
        "coverage.html",
        found=replies.paged(rows, page, ROWS_A_PAGE),
        totals=browse.coverage_totals(visit.snapshot),
        row_words=row_words,
    )


@router.get("/coverage/path")
def at_path(visit: CurrentVisit, path: str = "", shortcut: str = "") -> Response:
    """`shortcut` is the cell that was opened."""
    request = context.Request(visit.location, [path.strip() or "."])
    try:
        values = visit.snapshot.kept(("path", path), lambda: _described(request))
    except PolicyError:
        raise
    except RulewalkError as error:
        return replies.page(visit, "path.html", replies.problem_of(error), result=None)
    proposal_for = functools.partial(browse.proposal_for, visit.snapshot)
    return replies.page(visit, "path.html", None, shortcut=shortcut, proposal_for=proposal_for, **values)


def _described(request: context.Request) -> dict[str, object]:
    text, result = show.text(context.show(request))
    explanation = context.explain(request)
    return {"result": result, "text": text, "size": listing.size(text), "trace": explain.text(explanation)}


@router.get("/declare")
def preview(visit: CurrentVisit, form: Annotated[DeclarationForm, Query()]) -> Response:
    """The choices; or, once one is made, the entry that it would add."""
    declared = None
    try:
        if form.decision:
            declared = _declared(visit, form, dry_run=True)
    except RulewalkError as error:
        return replies.page(visit, "declare.html", replies.problem_of(error), form=form, declared=None)
    return replies.page(visit, "declare.html", form=form, declared=declared)


@router.post("/declare")
def add_entry(visit: CurrentVisit, form: Annotated[DeclarationForm, Form()]) -> Response:
    try:
        declared = _declared(visit, form, dry_run=False)
    except RulewalkError as error:
        return replies.page(visit, "declare.html", replies.problem_of(error), form=form, declared=None)
    return replies.done(visit, f"Declared {declared.entry.decision} at {declared.entry.place}.", "/coverage")


def _declared(visit: Visit, form: DeclarationForm, dry_run: bool) -> declare.Declared:
    given = declare.DeclarationInput(
        form.decision or "",
        [form.shortcut],
        [form.repo],
        inherit_from=form.inherit_from.strip() or None,
        why=form.why.strip() or None,
        until=form.until or None,
    )
    return declare.declare(visit.location, given, visit.actor.agent, dry_run)
