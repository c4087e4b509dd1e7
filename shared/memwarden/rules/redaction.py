"""Finding secrets in text, and replacing them before anything is stored.

This runs before every acknowledgement, so it must take linear time on any input. Each pattern
therefore starts only at a boundary and repeats possessively or within a bound, and the judgement
of a match is left to Python. Secret scanners for source code give neither guarantee nor spans.
"""

import re
import string
from collections.abc import Callable, Iterator

from memwarden.rules import foreign_secrets

REDACTED = "[REDACTED]"

_Span = tuple[int, int]

_LONGEST_VALUE = 600
# A harmless value is searched for assignments inside it only up to this length.
_LONGEST_RESCAN = 200

_VENDOR_TOKENS = (
    r"mw_[\w-]{43,}+",
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\w{22,}+",
    r"gl(?:pat|dt|rt|ptt|cbt|oas|soat)-[\w-]{20,}+",  # GitLab
    r"(?:xox[abeoprs]|xapp)-\d[\w-]{9,}+",  # Slack
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}+|whsec_[A-Za-z0-9+/=]{20,}+",  # Stripe
    r"sk-(?:ant|proj|svcacct|or-v1)-[\w-]{20,}+|sk-[A-Za-z0-9]{20}[\w-]*+",  # model providers
    r"(?:hf_|gsk_|r8_|xai-|pplx-|npm_|lin_api_|ntn_|sbp_|do[opr]_v1_)[A-Za-z0-9]{30,}+",
    r"AIza[\w-]{30,}+|ya29\.[\w-]{20,}+|GOCSPX-[\w-]{20,}+",  # Google
    r"pypi-AgE[\w-]{30,}+|dckr_pat_[\w-]{20,}+|hv[sbr]\.[\w-]{24,}+|tskey-[\w-]{20,}+",
    r"SG\.[\w-]{16,64}+\.[\w-]{16,}+",  # SendGrid
    r"(?:SK|key-|dapi|shp(?:at|ca|pa|ss)_)[0-9a-f]{32}\b",  # Twilio, Mailgun, Databricks, Shopify
    r"[0-9a-f]{32}-us\d{1,2}\b",  # Mailchimp
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"\d{8,10}:AA[\w-]{33}",  # Telegram
    r"(?<![_-])eyJ[\w-]{8,}+(?:\.[\w-]*+(?=\.))++\.[\w-]*+",  # JWT, signed or encrypted
)
_KEY_MARKER = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"

# Secrets that their shape gives away. The secret is the first group.
_SHAPES = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?<![A-Za-z0-9])({'|'.join(_VENDOR_TOKENS)})",
        # A block that was cut off ends where its base64 does.
        (
            rf"(-----BEGIN {_KEY_MARKER}(?:(?:[^-]|-(?!----))*+-----END {_KEY_MARKER}"
            r"|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+))"
        ),
        r"://[^\s:/@]{0,128}+:(?![$<{*]|\d+[?#,\"'])([^\s/]{1,256})@(?=[\w\[])",
        r"://([A-Za-z0-9_-]{20,256}+)@",
        r"(?<![\w-])((?!000|666|9)\d{3}-\d\d-\d{4})(?![\w-])",  # a US social security number
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,}+)",
        (
            r"(?i:authorization)[\"']?[ \t]*+[:=][ \t]*+[\"']?(?i:bearer|basic|token|bot|apikey)"
            r" ++(?![a-z]++(?:[ ,]|\.?$))([\w.~+/=-]{3,}[\w=])"
        ),
        r"\b(?i:bearer) ++(?=[\w.~+/-]{0,64}\d)([\w.~+/=-]{15,}[\w=])",
        r"\bcurl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,64}+:(?![$<{])([^\s\"']++)",
    )
)

_QUOTED = r"\"(?:[^\"\\\n]|\\.){1,512}+\"|'[^'\n]{1,512}+'|`[^`\n]{1,512}+`|“[^”\n]{1,512}+”"
_ASSIGNMENT = re.compile(
    r"(?i)(?P<noun>pass(?:word|wd|phrase|code)?|pwd|(?<=_)pw|secret|token|key(?:_base)?|credentials?"
    r"|authorization|auth|sig(?:nature)?)(?:_?\d{1,2})?(?:\\?[\"'])?\]?"
    r"(?P<sign>[ \t]*+(?:=>|:=|=(?!=)|:(?!:))[ \t]*+|(?<=--password) |(?<=--token) )"
)
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_VALUE = re.compile(rf"(?P<quoted>{_QUOTED})|\\?[\"']?(?P<bare>(?:[^\s\"'`]|\b'\b)++)")
_QUERY_VALUE = re.compile(r"(?P<quoted>(?!))|(?P<bare>[^\s\"'`&#]++)")
_SECRET_KEY = re.compile(r"(?i)(?:api|access|secret|private|signing|encryption|master)[_.-]?$")
_LOOKUP_KEY = re.compile(
    r"(?i)(?:cache|idempotency|primary|foreign|sort|partition|routing|row|object|public)[ _.-]?$"
)
_PLACEHOLDER = re.compile(
    r"(?i)\[REDACTED|\$[{(]|(?-i:\$[A-Z_]+$)|\{|<\w|[~.]{0,2}/[a-z_.-]+(?:/|$)|\w+://"
    r"|[a-z_.]+(?:\[|\((?:$|[a-z_., ]*\)))|(?:os|process|self|settings|config|secrets|env)\."
    r"|(?:true|false|null|none|nil|yes|no|on|off|str|string|x+|\W+)$|your[_-]"
)

_LOGIN = (
    r"pass ?(?:word|code)|passwd|pwd?|(?:wi-?fi|wpa2?|network) key|secret word"
    r"|security answer|answer to (?:my|the) security question"
    r"|wachtwoord|lösenord|hasło"
)
_PHRASE = r"(?:pass ?|(?:seed|recovery|secret|mnemonic) )phrase|(?:seed|recovery) words"
_LOCK = (
    r"alarm|door|gate|garage|safe|(?:pad)?lock|lock ?box|key ?(?:box|pad)|locker|entry|entrance"
    r"|building|office|house|flat|apartment|buzzer|voicemail|phone|sim"
)
_CODE = (
    rf"(?:{_LOCK}|unlock|security|recovery|backup|access|verification|one-time|2fa|mfa|pin)"
    r"(?:'s|’s| opens with(?: the)?)?[ -]?(?:code|combination|combo)s?|pin number"
    rf"|(?:code|combination|combo) (?:for|to|of|on|at)(?: [\w'’]{{1,20}}+){{0,4}}? (?:{_LOCK})"
)
_KEYED = r"[#*]?\d{3,10}+[#*]?(?!\w)"
_UNLOCKING = rf"(?:open|unlock|disarm|get in(?:to)?)(?: \w{{1,20}}){{0,3}}? (?:{_LOCK})"
_NUMBER = (
    r"pin|puk|otp|cv[vc]2?|ssn|nino|bsn|cpf|dni|nif|iban|aadhaar|personnummer|steuer-?id"
    r"|social (?:security|insurance)(?: number| no\.?| ?#)?|national (?:insurance|id)(?: number)?"
    r"|(?:tax|taxpayer|student|employee|patient|voter) id(?: number)?"
    r"|driv(?:er['’]?s?|ing) licen[cs]e(?: number| no\.?| ?#)?"
    r"|(?:passport|identity|identification|id card|personal id|my id|tax|tax file|ni|nhs|medicare"
    r"|account|routing|card|licen[cs]e)(?: number| no\.?| ?#)|passport"
)
_CREDENTIAL = (
    r"(?:api|access|auth|bearer|secret|client|licen[cs]e|private|encryption|signing|recovery)"
    r"[ _-]?(?:key|token|secret)"
)
# A name, what may qualify it ("for the staging database"), and the words that lead to its value.
_STATEMENT = re.compile(
    rf"(?i)\b(?:(?P<phrase>{_PHRASE})|(?P<password>{_LOGIN})|(?P<code>{_CODE})"
    rf"|(?P<number>{_NUMBER})|(?P<credential>{_CREDENTIAL})|key|token|secret)(?:\b|(?<=[.#]))"
    r"(?:(?: (?:for|to|on|of|at|in|i|we)(?: [^\s,;:]{1,64}+){1,5}?|,[^,\n]{1,30}+,)?"
    r"(?P<link>(?:'s|’s| is| was| are| will be| to| as| är| —| -)"
    r"(?: now| still| just| simply| actually| literally| always| currently)?"
    r"(?: (?:been )?(?:set|changed|reset) to)?:?| has been \w{1,9} to| changed to| ?[:=]))?"
    r"(?:\s{1,8}+|(?<=[:#])(?=\d))"
)
_OTHER_ORDERS = re.compile(
    r"(?i)(?<!\S)(?P<first>\S{4,64}+) (?:is|as) (?:my|our|the) (?:\w{1,20} ){0,2}?"
    rf"(?:{_LOGIN}|{_PHRASE}|{_CODE}|pin|ssn)(?=[.,!]|$| (?:for|to|on|now|and|everywhere)\b)"
    r"|\b(?:login|credentials|user(?:name)? and password)(?: \w{1,20}){0,3}?(?: is| are|:)"
    r" [\w.@-]{1,64}+(?: / |:| and (?=\S*\d))(?P<second>[^\s/]{3,64}(?<![.,]))"
    r"|\b(?:(?:log|sign) ?in (?:as|with)|user(?:name)?) (?!e-?mail|user|and\b)[\w.@-]{1,64}+"
    r"(?:,| and| with){0,2} (?:the )?(?:password|pw) (?P<beside>\S{3,64}(?<![.,]))(?=[.,]|$)"
    rf"|\b(?:{_LOCK}) (?:opens|unlocks|disarms) with (?P<opener>{_KEYED})"
    rf"|\b(?:use|type|enter|dial|(?:key|punch) in) (?P<keyed>{_KEYED}) to {_UNLOCKING}"
    rf"|\bto {_UNLOCKING},? (?:use|type|enter|dial|(?:key|punch) in) (?P<after>{_KEYED})"
)
_CHANGING = re.compile(r"(?i)\b(?:chang|(?:re)?set|updat|switch)")
_DIGIT = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)\b"
_DIGITS = re.compile(
    r"[#*]?(?:[A-Z]{1,4} ?)?(?:[A-Za-z]{0,8}+\d[\dA-Za-z]*+[#*]?)"
    r"(?:[ .-](?:[A-Z]{0,4}+\d[\dA-Z]*+|[A-HJ-Z]\b|(?:[A-Z]{4}|left|right)(?= \d))){0,16}+"
    rf"|(?i:{_DIGIT}(?:[ -]{_DIGIT}){{3,}})"
)
_WORDS = re.compile(r"(?:,? [^\W_][\w'’-]{0,30}+){0,30}")
_CLAUSE_END = re.compile(
    r"(?i),? (?:but|because|btw|please|by the way|(?:and|so|if) (?:i|we|my|our|you|it|the))\b"
)
_VALUE_END = re.compile(
    r"(?i),| (?:and|or|but|so|because|if|when|which|for|on|at|in|to|with|from|until|since|as|is"
    r"|i|we|btw|please|now|again|today|yesterday|too|lol)\b"
)
# After "my password is", anything is the password unless it opens a remark about it.
_REMARK = re.compile(
    r"(?i)(?:in|on|at|to|for|of|by|with|without|from|under|over|behind|inside|after|before|until"
    r"|as|and|or|but|so|because|if|when|which|what|where|how|not?|now|never|always|also|still|only"
    r"|too|very|really|pretty|quite|is|was|being|be|been|every|each|some(?:thing|where)?|all|more"
    r"|any(?:thing)?|less|about|like|just|see|ask|please|again|here|there|up|out|down|way|whatever"
    r"|my|y?our|his|her|their|its?|this|that|these|those|probably|apparently|definitely|usually"
    r"|per(?:-\w+)?|\w+-\w+ed|\w+ed (?:\w+ly|last|\w+-side)"
    r"|\w+['’]s|\w+ing (?:me|us|him|them|soon|up|fine)"
    r"|(?:\w+ly )?\w+(?:ed|ing|en|ble) (?:in|on|at|by|to|with|every|after|via|as|somewhere)"
    r"|(?:an?|the)(?: \S+){0,4}? (?:same|one|name|birthday|date|of|default|usual|old|new|bit"
    r"|problem|issue|secret|mess|pain|only|last|first|string|word|number)"
    r"|(?:\w+ ){1,2}(?:characters|chars|digits|words|letters))(?![\w'’-])"
)
_STATE = re.compile(
    r"(?i)(?:\w+-){0,2}(?:weak|strong|long|short|wrong|right|(?:in)?correct|(?:in)?valid|(?:in)?secure"
    r"|(?:un)?safe|good|bad|fine|ok|okay|easy|hard|old|new|same|different|simple|complex|empty"
    r"|blank|optional|mandatory|necessary|important|due|public|confidential|temporary|unique|random"
    r"|missing|expir(?:ed|ing)|chang(?:ed|ing)|ready|working|failing|pending|(?:un)?known|kept|held"
    r"|(?:re|un)?set|sent|lost|gone|written|hidden|forgotten|stolen|broken|given|shown|taken|mine"
    r"|yours|enough|better|stronger|longer|shorter|similar|identical|annoying|below|above|required"
    r"|needed|elsewhere|sensitive|leaked|compromised|stored|saved|hashed|encrypted|rotated|revoked"
    r"|shared|locked|disabled|enabled|rejected|accepted|updated|unchanged|exposed|protected|masked"
    r"|generated|hard-?coded|(?:un)?available|(?:un)?defined|outdated|terrible|read-only)"
)
_VAULTS = re.compile(r"(?i)1password|lastpass|keepass(?:xc)?|nordpass")

_CARD = re.compile(
    r"(?<![\w./-])(?:(?:[3-6]\d|2[2-7])\d\d([ -]?)\d{4}\1\d{4}\1\d{4}"
    r"|3\d{3}([ -]?)\d{6}\2\d{4,5})(?!\w|-\w)",
    re.ASCII,
)

_LONG_WORD = re.compile(r"(?<![^\s\"'<>,])[^\s\"'<>,]{24,}+")
_ADDRESS = re.compile(r"://|\w\.[a-z]{2,6}/|(?:^|[=(`])(?:[~.]{0,2}/|\w:\\)[\w.-]*+[/\\]")
_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{24,}+={0,2}+(?!\.[a-z]\w{0,4}\b|@)", re.ASCII)
_HEX_PART = re.compile(r"(?<![A-Za-z0-9])(?:(?:0x|g)?[0-9a-fA-F]{4,}+)(?![A-Za-z0-9])")
_PIECE = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")
_PRONOUNCEABLE = re.compile(r"(?i)(?=.{3})[^aeiouy]{0,3}+(?:[aeiouy]++[^aeiouy]{0,4}+)++|\d{4,}")


def redact(text: str) -> str:
    """Replace each secret with `[REDACTED]`, and leave everything else exactly as it was."""
    spans = sorted(span for find in _FINDERS for span in find(text))
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start > position or not pieces:
            pieces += (text[position:start], REDACTED)
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _known_shapes(text: str) -> Iterator[_Span]:
    for shape in _SHAPES:
        for match in shape.finditer(text):
            yield match.span(1)


def _assigned_values(text: str) -> Iterator[_Span]:
    """`SHIP_TOKEN=…`, `"apiKey": "…"`, `password: …`, `?access_token=…`."""
    examined = 0
    for match in _ASSIGNMENT.finditer(text):
        if match.start() < examined:
            continue
        before = text[max(0, match.start() - 64) : match.start()]
        lead = before.rstrip(_NAME_CHARACTERS)
        value = (_QUERY_VALUE if lead.endswith(("?", "&")) else _VALUE).match(text, match.end())
        if value is None:
            continue
        start, end = _inner_span(value)
        if _is_assigned_secret(before[len(lead) :], match, text[start:end], bool(value["quoted"])):
            yield start, end
            examined = end
        elif end - start > _LONGEST_RESCAN:
            examined = end


def _is_assigned_secret(prefix: str, name: re.Match[str], value: str, quoted: bool) -> bool:
    noun = name["noun"].lower()
    if not value or _PLACEHOLDER.match(value):
        return False
    if noun == "pass" and not prefix.endswith("_"):
        return not prefix and not value.isdigit() and _is_cryptic(value)
    if noun.startswith(("auth", "sig")) or (noun == "key" and not _SECRET_KEY.search(prefix)):
        return _is_opaque(value) and not _names_lookup_key(name)
    if noun == "token" and value.isdigit():
        return len(value) > 6
    # "Secret: I sing in the car" is prose; `secret=x` and `client_secret: x` are configuration.
    if prefix or name["sign"] == "=" or name["noun"].isupper():
        return quoted or not (_REMARK.fullmatch(value) or _STATE.fullmatch(value))
    return _is_cryptic(value) or (quoted and (noun.startswith("p") or " " not in value))


def _stated_values(text: str) -> Iterator[_Span]:
    """As in "my password is …", "the API key for staging is …", "PIN 4821"."""
    for name in _STATEMENT.finditer(text):
        value = _VALUE.match(text, name.end(), name.end() + _LONGEST_VALUE)
        if value is None:
            continue
        start, end = _inner_span(value)
        word = text[start:end]
        if not word or _PLACEHOLDER.match(word) or _VAULTS.fullmatch(word):
            continue
        digits = _DIGITS.match(text, start) if name["code"] or name["number"] else None
        if digits and _is_code(digits[0], name):
            yield digits.span()
        elif name["number"]:
            continue
        elif not (name["password"] or name["phrase"] or name["code"] or name["credential"]):
            token = name["link"] and len(word) >= 8 and re.search(r"[a-z]\d|\d[a-z]", word)
            if (token or _is_opaque(word)) and not _names_lookup_key(name):
                yield start, end
        elif _is_opaque(word) or (name["password"] and _is_cryptic(word)):
            yield start, end
        elif _introduces_value(name):
            yield from [(start, end)] if value["quoted"] else _plain_value(name, start, end)


def _is_code(digits: str, name: re.Match[str]) -> bool:
    """Not a version or a count, as in "we pin 3.11", nor the year of a passport."""
    count = sum(map(str.isdigit, digits))
    if re.fullmatch(r"\d\.\d\d?(?:\.\d+)?", digits):
        return False
    is_short = name["code"] or re.match(r"(?i)pin|puk|otp|cv", name[0])
    return count == 0 or count >= (3 if is_short else 5)


def _names_lookup_key(name: re.Match[str]) -> bool:
    return _LOOKUP_KEY.search(name.string, max(0, name.start() - 16), name.start()) is not None


def _values_in_other_orders(text: str) -> Iterator[_Span]:
    """As in "butterfly is my password", and "the login is ana / butterfly"."""
    for match in _OTHER_ORDERS.finditer(text):
        group = str(match.lastgroup)
        if not (_REMARK.fullmatch(match[group]) or _PLACEHOLDER.match(match[group])):
            yield match.span(group)


def _introduces_value(statement: re.Match[str]) -> bool:
    """One changes a password to a value, but gives it to a person."""
    link = statement["link"] or ""
    if link.endswith((" to", " as")):
        sentence = statement.string[max(0, statement.start() - 32) : statement.end()]
        return _CHANGING.search(sentence) is not None
    return bool(link) and (link != " are" or bool(statement["phrase"]))


def _plain_value(name: re.Match[str], start: int, end: int) -> Iterator[_Span]:
    """Ordinary words are the secret unless they are known to speak of it: "weak", "in Vault"."""
    text = name.string
    following = _WORDS.match(text, end)
    limit = following.end() if following else end
    clause = _CLAUSE_END.search(text, end, limit)
    if name["phrase"] and text.count(" ", start, clause.start() if clause else limit) >= 11:
        yield start, clause.start() if clause else limit
    elif not _REMARK.match(text, start, limit):
        stop = (_CLAUSE_END if name["phrase"] else _VALUE_END).search(text, end, limit)
        end = stop.start() if stop else limit
        words = text[start:end].split()
        described = _STATE.fullmatch(words[0].rstrip(",")) and (
            len(words) == 1 or _REMARK.match(words[1]) or _STATE.fullmatch(words[1])
        )
        # A key or a code is one word, so more than that is a remark.
        too_many = len(words) > 1 and (name["credential"] or name["code"])
        if not (described or too_many or (len(words) == 2 and _STATE.fullmatch(words[1]))):
            yield start, end


def _card_numbers(text: str) -> Iterator[_Span]:
    for match in _CARD.finditer(text):
        digits = [int(character) for character in reversed(match[0]) if character.isdigit()]
        luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
        if luhn % 10 == 0:
            yield match.span()


def _random_strings(text: str) -> Iterator[_Span]:
    for word in _LONG_WORD.finditer(text):
        if not _ADDRESS.search(word[0]):
            runs = _RUN.finditer(text, *word.span())
            yield from (run.span() for run in runs if _is_random(run[0]))


def _is_random(run: str) -> bool:
    """Names are made of words and numbers; hashes and UUIDs of hex. Keys are made of neither."""
    if sum(map(run.count, "_-/")) > len(run) / 6:
        return False
    rest = _HEX_PART.sub("", run)
    pieces = _PIECE.findall(rest)
    length = sum(map(len, pieces))
    if len(pieces) < 4 or length < (32 if rest.islower() or rest.isupper() else 22):
        return False
    readable = sum(len(piece) for piece in pieces if _PRONOUNCEABLE.fullmatch(piece))
    return readable < 0.6 * length


def _is_cryptic(word: str) -> bool:
    """Unlike any word of prose: it has a digit or a symbol, or a capital inside."""
    if len(word) < 4 or " " in word or _STATE.fullmatch(word) or _VAULTS.fullmatch(word):
        return False
    return re.search(r"[\d!@#$%^&*+=~_]|[a-z][A-Z]", word) is not None


def _is_opaque(word: str) -> bool:
    """Long and unreadable, so the value of a key or token rather than its name."""
    if not re.fullmatch(r"[\w+/=.~!@#$%^&*-]{10,}", word, re.ASCII):
        return False
    pieces = _PIECE.findall(word)
    scrambled = re.search(r"\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]+[_-]?\d|[A-Za-z]\d{6}", word)
    unreadable = sum(len(piece) for piece in pieces if not _PRONOUNCEABLE.fullmatch(piece))
    return scrambled is not None or (len(word) >= 16 and unreadable > len(word) / 2)


def _inner_span(value: re.Match[str]) -> _Span:
    """A value without its quotes, or without the punctuation of the sentence around it."""
    if value["quoted"]:
        return value.start() + 1, value.end() - 1
    start, bare = value.start("bare"), value["bare"]
    trailing = ".,;:?]}\\" if "(" in bare else ".,;:?]}\\)"
    return start, start + len(bare.rstrip(trailing))


_FINDERS: tuple[Callable[[str], Iterator[_Span]], ...] = (
    _known_shapes,
    _assigned_values,
    _stated_values,
    _values_in_other_orders,
    foreign_secrets.named_values,
    _card_numbers,
    _random_strings,
)
