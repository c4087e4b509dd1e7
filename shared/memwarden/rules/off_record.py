"""How a person asks that something not be stored. The hook imports this, so it loads nothing."""

import re

TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"

_KEEP = r"(?:remember|memori[sz]e|save|store|record|retain|log|keep|note|write)"
_THIS = (
    r"(?:(?:any|all) of )?(?:th(?:is|at|e following|e above|e next|e last)(?: next| last)?"
    r"(?: (?:message|conversation|chat|part|bit|one|detail|info|information))?"
    r"|what (?:follows|i(?:'m about to| am about to| just)? (?:say|said|tell you|told you)))"
)
_MEMORY = r"(?:(?:your|the|my) )?(?:long-term )?memor(?:y|ies)"
# An imperative, and of the message itself: "I don't remember this" and "don't save this file"
# are neither.
REQUEST = (
    r"(?i)(?:^|[\n.!?,;:(\[—–-]|\b(?:please|pls|but|and|so|just|also|oh|ok|okay|btw)\b) {0,4}(?:"
    rf"(?:do ?n[o']?t|never|no need to|(?:can|could) you(?: please)? not"
    r"|i do ?n[o']?t want you to|i(?:'d| would) rather you did ?n[o']?t)"
    rf" {_KEEP} {_THIS}(?: down)?(?: anywhere| (?:in|to) {_MEMORY})?"
    rf"|(?:keep|leave) {_THIS} (?:off[ -]the[ -]record|out of {_MEMORY})"
    r"|(?:(?:th(?:is|at)|the following)(?: is|'s| was| stays)(?: all)? )?(?:strictly |just )?"
    r"(?:off[ -]the[ -]record|not for the record|not to be (?:saved|stored|remembered|recorded))"
    r"|forget (?:that )?i (?:ever )?(?:said|told you|mentioned) this"
    r"|no (?:guardes|recuerdes) esto|não (?:guarde|salve)s? is[st]o|non (?:salvare|ricordare) "
    r"questo|ne (?:retiens|mémorise|enregistre) pas (?:ça|ceci|cela)|onthoud dit niet"
    r"|(?:speichere?|merke? dir) das(?: bitte)? nicht|не (?:запоминай|сохраняй) это"
    r")(?= *+(?:$|[^\w ']|(?:but|please|pls|though|ok|okay|because|since|as|i|my|we|our)\b))"
    r"|(?:不要|别)(?:记住|保存|记录)这|これは(?:覚え|記憶し|保存し)ないで"
)


def is_off_record(text: str) -> bool:
    """Whether any of it is."""
    return bool(re.search(TAG, text) or re.search(REQUEST, text.replace("’", "'")))
