"""Whether what is said in a project is about the person, and so should hold in every project.

This only sets what the card offers. In doubt a claim stays where it was said.
"""

import re

from memwarden.model.claims import ClaimKind, Sensitivity

_PROJECT_WORKSPACE = re.compile(r".+-[0-9a-f]{8}")
_SAYS_SO = re.compile(
    r"(?i)\b(?:all|every|any)(?: of)?(?: my| our)? (?:project|repo|repositor(?:y|ie)|codebase)s?\b"
)
_OF_THE_PROJECT = re.compile(
    r"(?i)\b(?:we|our|us|here|let's|(?:this|the|my) (?:project|repo\w*|code\w*|app|site|team))\b"
    r"|`|\w[/_]\w|\w\.[a-z]{1,4}\b"
)
_HOW_TO_TALK = re.compile(
    r"(?i)\b(?:answer|reply|respond|talk|speak|write|explain \w+|call|address)"
    r"(?: back)?(?: to)? me\b"
    r"|\byour (?:answers|replies|responses|explanations|tone)\b"
    r"|^(?:(?:please|always|never|don'?t|do not|from now on),? )*"
    r"(?:answer|reply|respond|apologi[sz]e"
    r"|be (?:more |less )?(?:brief|concise|terse|verbose|blunt))\b"
)
_OF_THE_PERSON = re.compile(
    r"(?i)\b(?:I|the user)(?: always| never| usually| generally| really)? "
    r"(?:prefer|hate|love|dislike|speak|live|work (?:as|at|for))s?\b"
    r"|\b(?:I am|I['’]m|the user is) (?:an?|new to|not an?) |\bmy name is\b"
)


def is_everywhere(
    workspace: str, text: str, kind: ClaimKind, sensitivity: Sensitivity
) -> bool | None:
    """None where the workspace is no project's."""
    if not _PROJECT_WORKSPACE.fullmatch(workspace):
        return None
    if sensitivity is Sensitivity.PRIVATE or kind is ClaimKind.EVENT:
        return False
    personal = _HOW_TO_TALK.search(text) or _OF_THE_PERSON.search(text)
    return bool(_SAYS_SO.search(text) or (personal and not _OF_THE_PROJECT.search(text)))
