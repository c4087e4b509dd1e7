"""Secrets that are named in other languages than English. As in `redaction`, in linear time."""

import re
from collections.abc import Iterator

_LOGIN = (
    r"contraseña|clave|\w{0,12}passwort|\w{0,12}kennwort|mot de passe|mdp|senha|palavra-passe"
    r"|password(?= (?:d[aei]|è|per))|парол[ья]"
)
_CODE = (
    r"pin|пин(?:-код)?|geheim(?:zahl|nummer)|digicode|\w{3,12}(?:tür|tor|alarm|safe|tresor)code"
    r"|(?:tür|tor|alarm|safe|tresor|zugangs)-?code|c[oó]digo(?= (?:pin|secreto|de acces+o))"
    r"|(?:c[oó]digo|code|codice|код|combinaci[oó]n|combinazione|kombination)(?: [\w'’]{1,8}){0,2}?"
    r"[ '’](?:alarm[ae]\w{0,6}|allarme|puerta|port[ae]|portal|portail|portão|portone|cancello|tür"
    r"|haustür|garaje|garage|garagem|caja|coffre|cofre|cassaforte|tresor|candado|cadenas|cadeado"
    r"|lucchetto|entrée|двери|домофона|подъезда|сейфа|сигнализации|замка|secret)"
)
_NUMBER = (
    r"dni|nie|nif|curp|cpf|rg|iban|codice fiscale|steuernummer|снилс|инн|паспорта?"
    r"|\w{0,20}(?:ausweis|pass|konto|karten|versicherungs)nummer"
    r"|n[uú]m[eé]ro (?:d[aeiou]l? |della )(?:m[iao]n? |la |meu )?(?:pas+a?e?port[eo]?|tarjeta|carte"
    r"|cartão|carta|cuenta|compte|conta|conto|seguridad social|sécu(?:rité sociale)?)"
    r"|номер (?:моей |моего )?(?:карты|сч[её]та|паспорта)"
)
_KEY = r"(?:cl[eé]f?|chave|chiave|ключ)(?: d[aei'’] ?| )api|api-(?:schlüssel|ключ)|токен"
_NAME = (
    rf"(?i)\b(?:(?P<password>{_LOGIN})|(?P<digits>{_CODE}|{_NUMBER})|{_KEY})\b"
    r"(?P<between>(?: [^\s.,;:!?=]{1,32}+){0,5}?)"
)
_LINK = r"(?:es|era|ist|lautet|war|c['’]est|est|était|é|è|это|—|–|-|:|=)"
_NOW = r"(?: (?:ahora|jetzt|nun|maintenant|agora|ora|adesso|теперь))?"
_VALUE = r"(?:[\"«“„'] ?(?P<quoted>[^\"«»“”'\n]{1,64}+)|(?P<bare>[^\s\"«“„']{1,64}+))"
_LINKED = re.compile(rf"{_NAME},? ?(?<!\w(?=\w)){_LINK}{_NOW}:?(?:\s{{1,4}}+|(?<=[:=])){_VALUE}")
_CHANGED = re.compile(rf"{_NAME} (?:a|por|auf|in|en|par|para|pra|con|на) {_VALUE}")
_CHANGING = re.compile(r"(?i)cambi|ändert|gesetzt|chang[ée]|mudei|troquei|alterei|[см]ен[ия]л")
# Russian has no "is", so only the end of the clause shows which word is the value.
_UNLINKED = re.compile(
    rf"{_NAME} (?P<quoted>(?!))?(?P<bare>[^\s.,;:!?]{{3,64}}+)(?=[.,;!]|$|(?<=\d) )"
)
_RUSSIAN_NAME = re.compile(r"(?i)(?:мой|наш|новый) пароль \S+$|пароль (?:от|для|к) \S+ \S+$")
_MORE_DIGITS = re.compile(r"(?:[ .-]\d{1,10}+[A-Z]?){0,8}+")
_REMARK = re.compile(
    r"(?i)(?:muy|demasiado|débil|segura|fuerte|incorrecta|l[aeo]|el|una?|en|no|de|que|la misma|sehr"
    r"|zu|nicht|im|in|das|der|ein|falsch|abgelaufen|sicher|schwach|weg|trop|très|dans|sur|le|pas"
    r"|faible|expiré|incorrect|muito|fraca|forte|a|o|na|uma?|troppo|molto|nel|il|debole|scaduta"
    r"|sbagliata|слишком|очень|не|в|слабый|неверный|простой|сложный|ист[её]к|устарел|забыт"
    r"|хранится|изменился)$"
)
# "La clave es la constancia" tells no secret.
_FIGURATIVE = re.compile(
    r"(?i)(?<!mi )(?<!nueva )clave(?! del? (?:wi-?fi|mi |correo|banco|router))"
)

_UNSPACED = re.compile(
    r"(?:(?P<password>密[码碼]|口令|パスワード|合言葉|비밀 ?번호|비번|암호)"
    r"|暗証番号|マイナンバー|(?i:pin)[码碼]"
    r"|(?:身份[证證]|护照|護照|银行卡|卡)[号號][码碼]?|身份[证證]|(?:口座|パスポート|カード)番号"
    r"|(?:주민(?:등록)?|계좌|여권|카드) ?번호|密钥"
    r"|(?i:api) ?(?:キー|키))"
    r"(?P<link>(?:现在|已经)?(?:[改换设][成为]了?|是|为|為)"
    r"|[はがを는은이가를을]|[:：=])?[ 、「“\"]{0,2}+"
    r"(?:(?P<typed>[!-~]{3,64}+(?: \d{2,8}+){0,6}+)"
    r"|(?P<word>[^\W\d_a-zA-Z]{1,16}?)(?=です|だよ|입니다|이?예요|이에요|이?야|[。，」”！!]|$))"
)
_UNSPACED_REMARK = re.compile(
    r"什[么麼]|多少|[错錯对不很太忘]|一样|何|どこ|同じ|違|長|短|必要|変更|ます|した|뭐|어디|틀|잊|너무"
)


def named_values(text: str) -> Iterator[tuple[int, int]]:
    for pattern in (_LINKED, _CHANGED, _UNLINKED):
        for match in pattern.finditer(text):
            group = "quoted" if match["quoted"] else "bare"
            value = match[group].rstrip(".,;:?) ")
            if _is_value(value, match, quoted=group == "quoted"):
                end = match.start(group) + len(value)
                more = _MORE_DIGITS.match(text, end) if match["digits"] else None
                yield match.start(group), more.end() if more else end
    for match in _UNSPACED.finditer(text):
        if match["typed"] and not match["typed"].startswith("[REDACTED"):
            if (match["password"] and match["link"]) or re.search(r"\d", match["typed"]):
                yield match.span("typed")
        elif (
            match["password"] and match["word"] and match["link"] in (*"是は는은", "改成", "改成了")
        ):
            yield from [] if _UNSPACED_REMARK.search(match["word"]) else [match.span("word")]


def _is_value(value: str, match: re.Match[str], *, quoted: bool) -> bool:
    if not value or value.startswith("[REDACTED") or _is_english(match):
        return False
    if match["digits"]:
        following = match.string[match.end("between") : match.end() + 8]
        return any(map(str.isdigit, value)) and sum(map(str.isdigit, following)) >= 3
    if len(value) >= 4 and re.search(r"\d|[^\W\d][!@#$%&*_]", value):
        return True
    if match.re is _UNLINKED:
        lead = match.string[max(match.start() - 6, 0) : match.end()]
        return bool(_RUSSIAN_NAME.search(lead)) and not _REMARK.match(value)
    around = match.string[max(match.start() - 40, 0) : match.end() + 16]
    if not match["password"] or (match.re is _CHANGED and not _CHANGING.search(around)):
        return False
    return quoted or not (_REMARK.match(value) or _FIGURATIVE.match(match.string, match.start()))


def _is_english(match: re.Match[str]) -> bool:
    """English has some of these names too, as in "pin it to 3.11", and its own rules for them."""
    if not (match[0].isascii() and re.match(r"(?i)pin|code|iban|rg|nie|mdp", match[0])):
        return False
    return not re.search(r"(?i) (?:es|ist|lautet|c'est|est|de|del|du|der|meiner) ", match[0])
