"""How a person asks that something not be stored. The hook imports this, so it loads nothing."""

import re
from typing import Literal

TAG = r"(?i)<(/?)private(?:\s[^<>]{0,200})?>"

_KEEP = r"(?:remember|memori[sz]e|save|store|record|retain|log|keep|note|write)"
_THIS = (
    r"(?:(?:any|all) of )?(?:th(?:is|at|e following|e above|e next|e last)(?: next| last)?"
    r"(?: (?:message|conversation|chat|part|bit|one|detail|info|information))?"
    r"|what (?:follows|i(?:'m about to| am about to| just)? (?:say|said|tell you|told you)))"
)
_MEMORY = r"(?:(?:your|the|my) )?(?:long-term )?memor(?:y|ies)"
_SOFTENERS = (
    r"pero|por ?favor|porfa|aber|bitte|mais|stp|svp|s'il (?:te|vous) plaît|mas|ma|per favore|но|а"
    r"|только|пожалуйста|y|und|et|e|и"
)
_SPACED = (
    r"no (?:lo )?(?:guardes?|recuerdes?|memorices|almacenes|registres|anotes)"
    r"(?: (?:es[t]?o|nada de es[t]?o|este mensaje|lo siguiente)|(?<=lo guardes)|(?<=lo recuerdes))"
    r"(?: en (?:tu|la) memoria)?|no quiero que (?:guardes|recuerdes) es[t]?o"
    r"|(?:speicher|merk|notier)e?(?: dir)? (?:das|dies|diese nachricht|folgendes)(?: hier)?"
    r"(?: bitte)? nicht(?: ab)?|(?:das |dies )?(?:bitte )?nicht (?:speichern|merken|notieren)"
    r"|(?:ne )?(?:retiens|retenez|mémorisez?|garde|sauvegarde|note|n'enregistrez?|enregistrez?) pas"
    r" (?:ça|ca|ceci|cela|ce message|ce qui suit)(?: en mémoire)?"
    r"|n[ãa]o (?:guarde|salve|memorize|registre|grave|anote|lembre|guarda|salva)s? "
    r"(?:d?is[st]o|es[st]a mensagem)(?: na (?:sua )?memória)?"
    r"|non (?:salvare|ricordare|memorizzare|registrare) (?:questo(?: messaggio)?|questa cosa|ciò)"
    r"|non (?:salvar|ricordar|memorizzar)lo|onthoud dit niet"
    r"|(?:это )?не (?:запоминай|сохраняй|записывай)(?:те)?(?: это(?:го| сообщение)?)?"
    r"|(?:это )?не для (?:записи|протокола)"
)
_UNSPACED = (
    r"(?:不要|别|別|不用|请勿|請勿)(?:记住|記住|保存|记录|記錄|记下|存储|储存|记)"
    r"(?:这|這|以下|下面)(?:[个個条條句段些]|件事)?(?:话|話|消息|信息|内容|事)?(?!\w)"
    r"|[这這](?:[个個条條句段些]|件事)?(?:话|話|消息|信息|内容|事)?请?(?:不要|别|別|不用)"
    r"(?:记住|記住|保存|记录|記錄|记下来?|记)(?!\w)"
    r"|(?:これ|この(?:こと|話|メッセージ|内容)|今の話?)[はを]、?(?:覚え|記憶し|保存し|記録し)"
    r"(?:ないで|なくていい)|オフレコ(?:で|だ)"
    r"|(?:이건|이거|이것은|이걸|이 (?:내용|얘기|이야기|메시지)[은는을를]?)"
    r" ?(?:저장|기억|기록)하지 ?[마말]"
)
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
    r")(?= *+(?:$|[^\w ']|(?:but|please|pls|though|ok|okay|because|since|as|i|my|we|our)\b))"
    rf"|(?:^|[\n.!?,;:(\[—–¡-]|\b(?:{_SOFTENERS})\b) {{0,4}}(?:{_SPACED})"
    rf"(?= *+(?:$|[^\w ']|(?:{_SOFTENERS})\b))|{_UNSPACED}"
)

_LOOKS_BACK = r"(?i)\b(?:that|above|last|said|told)\b"
_BARE_REQUEST_WORDS = 2
# In scripts without spaces, two characters count as a word.
_WORD = r"[^\W\u3000-\ud7af]+|\w\w?"


def request_in(text: str) -> Literal["this", "previous", "next"] | None:
    """Which message is not to be saved. A request that stands alone is about a neighbour."""
    plain = text.replace("’", "'")
    if (request := re.search(REQUEST, plain)) is None:
        return None
    rest = plain[: request.start()] + plain[request.end() :]
    if len(re.findall(_WORD, rest)) > _BARE_REQUEST_WORDS:
        return "this"
    return "previous" if re.search(_LOOKS_BACK, request[0]) else "next"


def is_off_record(text: str) -> bool:
    """Whether any of it is."""
    return bool(re.search(TAG, text) or request_in(text))
