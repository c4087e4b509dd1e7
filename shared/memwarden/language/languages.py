"""Which language a sentence is in: English, one of the nine others that are understood, or none."""

import re
import threading
from enum import StrEnum
from functools import cache, lru_cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from memwarden.language.sentences import sentence_spans
from memwarden.language.words import word_set
from memwarden.model.base import Span


class Language(StrEnum):
    ENGLISH = "en"
    SPANISH = "es"
    GERMAN = "de"
    FRENCH = "fr"
    PORTUGUESE = "pt"
    ITALIAN = "it"
    RUSSIAN = "ru"
    CHINESE = "zh"
    JAPANESE = "ja"
    KOREAN = "ko"
    OTHER = "other"


FUNCTION_WORDS = {
    Language.SPANISH: word_set("""
        a al algo como cómo con cual cuál cuando cuándo cuánto cuántos de del donde dónde el él ella
        en era eres es esa ese eso esta está este esto estoy fue ha hay he la las le les lo los más
        me mi mis muy no nos nuestra nuestro o para pero por que qué quien quién se si sí sin somos
        son soy su sus también te tenemos tengo tiene tu tú un una y ya yo
    """),
    Language.GERMAN: word_set("""
        aber als am an auch auf aus bei bin bist bitte da das dass dein dem den der des die du ein
        eine einem einen einer er es für hab habe haben hat ich ihr im immer in ist kein keine man
        mein meine meinem meinen meiner mich mir mit nach nicht noch nur oder seit sich sie sind
        und uns unser unsere vom von wann war was welche welcher welches wer wie wir wo zu zum zur
    """),
    Language.FRENCH: word_set("""
        a à ai au aux avec c ça ce ces cette combien comment d dans de des du elle en est et il j
        je l la le les m ma mais me mes moi mon n ne nos notre nous on ou où par pas pour qu quand
        que quel quelle quelles quels qui quoi s sa se ses son sont suis sur ta te ton tu un une
        vous y
    """),
    Language.PORTUGUESE: word_set("""
        a à ao as com como da das de do dos e é ela ele em essa esse esta está este estou eu foi
        isso já mais mas me meu meus minha minhas muito na não nas no nos nossa nosso num numa o
        onde os ou para pela pelo por pra qual quais quando quanto quantos que quem se sem seu sou
        sua também tem temos tenho um uma você
    """),
    Language.ITALIAN: word_set("""
        a abbiamo ai al alla anche che chi ci come con cosa da dal dei del della di dove e è gli ha
        hai ho i il in io l la le lei lo lui ma mi mia mie miei mio nel nella noi non nostra nostro
        o per più qual quale quali quando quanti quanto questa questo se si siamo sono sto su sua
        sul suo ti un una uno
    """),
    Language.RUSSIAN: word_set("""
        а без бы был была в во вы где да для до его её есть же за и из или к как какая какие какое
        какой когда кто ли меня мне мое моё моего моей мои мой мою моя мы на нас наш наша не но о он
        она они от по при с сколько со так ты у уже чем что это я
    """),
}
"""Of the languages, English apart, whose words are set off by spaces and take no particles."""

_NOT_PROSE = re.compile(
    r"\"[^\"]*\"|“[^”]*”|`[^`]*`|(?<![!-~])(?=[!-~]*?(?:[\d_/\\@=]|\w\.\w))[!-~]+", re.ASCII
)
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-zà-ɏḀ-ỿ]")
_FEW_WORDS = re.compile(r"[!-ɏ]++(?: [!-ɏ]++){0,2}")
_WORDS_OF_A_SENTENCE = 3
_ENOUGH_CHARS = 600
_KANA, _HANGUL, _HAN = (
    re.compile(f"[{letters}]") for letters in ("ぁ-ヿ", "가-힣ㄱ-ㅣ", "\u3400-\u9fff")
)
_ONLY_ENGLISH = word_set("""
    the and you your with this that thats have are were from not our they their she his its ive
    what which where when who how would should been does thanks
""")
_ENGLISH = _ONLY_ENGLISH | word_set("""
    has had for it im don can of at be my is we got hi hey hello made just one i a in on to was so
    no me per as do an am s d m
""")
_WORDS_OF = {Language.ENGLISH: _ENGLISH, **FUNCTION_WORDS}
_FOREIGN = frozenset().union(*FUNCTION_WORDS.values()) - _ENGLISH

# In nats. A few rare names make the identifier doubt English, or take Spanish for Galician, so it
# has to be sure, and surer for each word that plainly belongs to a language.
_FOR_ENGLISH = 8.0
_AGAINST_OTHER = 8.0
_FOR_A_WORD = 6.0
_FOR_A_SHORT_WORD = 2.0
_FOR_AN_ENGLISH_ENDING = 7.0
# One character of Chinese, Japanese or Korean says about as much as three letters.
_SYLLABLE = 3
_UNPACKING = threading.Lock()
"""Or each thread of a worker would spend a second and 65 MB on an identifier of its own."""


@lru_cache(maxsize=256)
def language_of(sentence: str) -> Language:
    """Identifiers and quotations say nothing about a sentence's language, so they are left out."""
    text = sentence.encode(errors="replace").decode()
    prose = _NOT_PROSE.sub(" ", text)
    prose = prose if _WORD.search(prose) or text.isascii() else text
    words = _WORD.findall(prose.lower())
    if prose.isascii() and _is_plainly_english(words):
        return Language.ENGLISH
    letters = "".join(words)
    latin = len(_LATIN.findall(letters))
    kana, hangul, han = (len(script.findall(letters)) for script in (_KANA, _HANGUL, _HAN))
    if _SYLLABLE * (kana + hangul + han) > latin:
        return Language.JAPANESE if kana else Language.KOREAN if hangul else Language.CHINESE
    if not words:
        return Language.ENGLISH
    # A developer's sentence in another alphabet may be mostly the English names of things.
    own = [word for word in words if not _LATIN.search(word)]
    if len(own) >= _WORDS_OF_A_SENTENCE and _ONLY_ENGLISH.isdisjoint(words):
        return _identified(" ".join(own), own, in_latin=False)
    return _identified(prose, words, in_latin=2 * latin >= len(letters))


def is_english(sentence: str) -> bool:
    return language_of(sentence) is Language.ENGLISH


def sentence_languages(text: str) -> dict[Span, Language]:
    """A few words in Latin letters tell too little, and go with the text around them."""
    spans = sentence_spans(text)
    languages = {span: language_of(text[slice(*span)]) for span in spans}
    short = {span for span in spans if _FEW_WORDS.fullmatch(text, *span)}
    long = [languages[span] for span in spans if span not in short]
    if not short or len(spans) == 1 or len(set(long)) > 1:
        return languages
    around = long[0] if long else language_of(text[:_ENOUGH_CHARS])
    doubtful = (Language.ENGLISH, Language.OTHER)
    return languages | {
        span: around
        for span in short
        if (languages[span] in doubtful or around is Language.OTHER)
        and _ONLY_ENGLISH.isdisjoint(_WORD.findall(text[slice(*span)].lower()))
    }


def is_all_english(text: str) -> bool:
    return set(sentence_languages(text).values()) <= {Language.ENGLISH}


def is_all_understood(text: str) -> bool:
    return Language.OTHER not in sentence_languages(text).values()


def _is_plainly_english(words: list[str]) -> bool:
    """Most English is known without the identifier, which is slower."""
    own = sum(word in _ONLY_ENGLISH for word in words)
    return _FOREIGN.isdisjoint(words) and (len(words) < 2 or 6 * own >= len(words))


def _identified(prose: str, words: list[str], *, in_latin: bool) -> Language:
    scores = dict(identifier().rank(_without_names(prose) if in_latin else prose))
    best = max(scores.values())
    odds = {
        language: scores[language] + sum(_evidence(word, language) for word in words)
        for language in _WORDS_OF
        if in_latin != (language is Language.RUSSIAN)
    }
    likeliest = max(odds, key=lambda each: odds[each] + _FOR_ENGLISH * (each is Language.ENGLISH))
    support = odds[likeliest] - scores[likeliest]
    doubt = best - max(scores[each] for each in odds)
    # Catalan has many of the small words of Spanish, so they hardly count against it.
    benefit = support + _FOR_ENGLISH / 2 if likeliest is Language.ENGLISH else support / 4
    return Language.OTHER if doubt - benefit > _AGAINST_OTHER else likeliest


def _without_names(prose: str) -> str:
    """Several names would outvote the few words between them."""
    words = prose.split()
    common = [word for word in words if not word[0].isupper()]
    return " ".join(common) if len(common) >= 2 and len(words) - len(common) >= 3 else prose


def _evidence(word: str, language: Language) -> float:
    if word in _WORDS_OF[language]:
        is_shared = len(word) < 2 or sum(word in each for each in _WORDS_OF.values()) > 1
        return _FOR_A_SHORT_WORD if is_shared else _FOR_A_WORD
    ends_so = len(word) > 5 and word.endswith(("ed", "ing", "ly"))
    return _FOR_AN_ENGLISH_ENDING if ends_so and language is Language.ENGLISH else 0.0


def identifier() -> LanguageIdentifier:
    """It is unpacked through a temporary file, so load it before the disk can fill."""
    with _UNPACKING:
        return _unpacked()


@cache
def _unpacked() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE)
