"""What a workspace's sections are worked out from. The tabs, Present and the downloads share them."""

from dataclasses import replace

from segmentation.common.story_choices import StoryChoices
from segmentation.exports import story
from segmentation.exports.findings import Findings
from segmentation.ui.state.jobs import Job
from segmentation.ui.state.workspace import Workspace


def findings_of(workspace: Workspace) -> Findings:
    """The same object, with the sections that it has told, until more than the story's choices change."""
    with workspace.lock:
        shown = workspace.on_screen()
        project = shown.project.model_copy(update={"story": StoryChoices()})
        job = workspace.task(("findings", repr(project)), lambda: Findings(shown.result, campaigns=project.campaigns))
    job.wait(None)
    assert job.result
    return job.result


def for_story(workspace: Workspace) -> Findings:
    with workspace.lock:
        return replace(findings_of(workspace), story=workspace.on_screen().project.story)


def story_job(workspace: Workspace) -> Job[story.Story]:
    with workspace.lock:
        findings = for_story(workspace)
        return workspace.task(("story", findings_of(workspace), findings.story), lambda: story.tell(findings))
