"""A project's audiences, the campaign that it is preparing, and those that it has recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from segmentation.analyses.customers.facts import Facts
from segmentation.campaigns import records
from segmentation.campaigns.audiences import LONGEST_NAME, Audience, check_names, from_keywords
from segmentation.campaigns.campaign import Campaign
from segmentation.campaigns.plan import Plan
from segmentation.campaigns.sample import sample_record
from segmentation.common.resources import SAMPLE_ORDERS
from segmentation.project.files import File
from segmentation.project.keywords import Names
from segmentation.project.project import Project
from segmentation.segments.fitting import Segmentation
from segmentation.shop.conditions import Condition

Audiences = Mapping[str, Condition | str] | Sequence[Audience]


def opening(files: tuple[File, ...]) -> Project:
    """A new project in the dashboard. The sample shop comes with a finished campaign, to show what a result is."""
    is_shop = [file.path for file in files] == [SAMPLE_ORDERS]
    return Project(sources=files, campaigns=(sample_record(),) if is_shop else ())


def plan_of(project: Project, result: Segmentation) -> Plan:
    """Once the orders have passed a recorded campaign's send date, its name and terms are not the next one's."""
    plan, as_of = project.plan, result.data.as_of
    sent = any(each.name == plan.name and as_of and each.sent < as_of for each in project.campaigns)
    return replace(plan, name=None, sent=None, cost=None) if sent else plan


def ticked(project: Project) -> list[Audience]:
    return [audience for audience in project.audiences if audience.name in project.plan.audiences]


def being_edited(project: Project) -> Audience | None:
    return next((audience for audience in project.audiences if audience.name == project.plan.editing), None)


def adding(project: Project, audience: Audience) -> dict[str, Any]:
    """The fields with an audience added under a free name, open for editing, and as the one that is ticked."""
    taken, name, copy = {each.name.casefold(): each for each in project.audiences}, audience.name, 1
    while taken.get(audience.name.casefold(), audience) != audience:
        copy += 1
        audience = replace(audience, name=f"{name[: LONGEST_NAME - 4]} {copy}")
    plan = replace(project.plan, audiences=(audience.name,), editing=audience.name)
    return {"audiences": tuple(dict.fromkeys([*project.audiences, audience])), "plan": plan, "segments": None}


def editing(project: Project, changed: Audience | None = None) -> dict[str, Any]:
    """The fields with the audience that is open changed, or with None, deleted."""
    plan, name = project.plan, changed.name if changed else None
    audiences = tuple(filter(None, (changed if each.name == plan.editing else each for each in project.audiences)))
    check_names(audiences)
    ticks = tuple(filter(None, (name if each == plan.editing else each for each in plan.audiences)))
    return {"audiences": audiences, "plan": replace(plan, audiences=ticks, editing=name)}


def campaign_of(
    project: Project, result: Segmentation, tools: Sequence[str] = (), facts: Facts | None = None
) -> Campaign:
    plan = plan_of(project, result)
    return Campaign.of(
        result,
        project.segments,
        plan.holdout,
        plan.phone_country,
        audiences=ticked(project),
        name=plan.name,
        tools=tools,
        facts=facts,
    )


def recording(project: Project, campaign: Campaign) -> dict[str, Any]:
    """The fields that record a campaign. Its name and holdout are settled, so a second tool gets the same draw."""
    plan = plan_of(project, campaign.result)
    plan = replace(plan, name=campaign.name, holdout=campaign.percent or 0, sent=plan.send_date(campaign.result.data))
    record = records.record_of(campaign, plan.send_date(campaign.result.data), plan.days, plan.cost)
    return {"campaigns": records.recorded(project.campaigns, record), "plan": plan}


def with_keywords(
    project: Project,
    holdout: float | None = None,
    segments: Names | None = None,
    phone_country: str | None = None,
    audiences: Audiences | None = None,
    top: int | None = None,
    by: str | None = None,
    campaign: str | None = None,
) -> Project:
    """The project with the keywords of `save`. Those that are not given leave it as it is."""
    given: dict[str, Any] = {"holdout": holdout, "phone_country": phone_country, "name": campaign}
    plan = replace(project.plan, **{field: value for field, value in given.items() if value is not None})
    new = from_keywords(audiences or (() if segments or not top else ticked(project)), top, by)
    if new or segments:
        names = {audience.name.casefold() for audience in new}
        kept = (audience for audience in project.audiences if audience.name.casefold() not in names)
        plan = replace(plan, audiences=tuple(audience.name for audience in new))
        chosen = (segments,) if isinstance(segments, str) else segments or None
        project = project.changed(audiences=(*kept, *new), segments=chosen)
    return project.changed(plan=plan)
