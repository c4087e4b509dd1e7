"""Chats between people: the exports of WhatsApp, Telegram and Slack."""

import html
import re
from collections.abc import Iterator
from itertools import islice

from memwarden.model.claims import Setting
from memwarden_services.imports.readers import limits
from memwarden_services.imports.readers.files import File, Thread, Unreadable
from memwarden_services.imports.readers.results import Item
from memwarden_services.imports.readers.speakers import STAMP
from memwarden_services.imports.readers.values import (
    Fields,
    clean,
    fields_of,
    label_of,
    list_of,
    reference,
    text_of,
    tidy,
)

_NOTICES = "notices of the chat program"
_MEDIA = "images, sound and other media"
_STAMP = re.compile(STAMP)
# An iPhone marks what nobody typed with U+200E, in any language. Android has no such mark.
_NOT_TYPED = re.compile(
    r"\u200e|<[^<>]+>$|null$|(?:This message was|You) deleted\b.{0,14}$|.* \(file attached\)$"
    r"|(?:image|video|audio|sticker|GIF|document) omitted$|Missed (?:voice|video) call$"
    r"|Messages (?:and calls|to this \w+) are (?:now secured with )?end-to-end encrypt"
)
_APPENDED = re.compile(r"\u200e?<(?:This message was edited|attached: [^<>]*)>$|\u200e<[^<>]*>$")
_SPOKEN_IN_SLACK = (None, "thread_broadcast", "file_share", "me_message")
_SLACK_LINK = re.compile(r"<([@#!]|(?=\w+:))([^<>|]*)(?:\|([^<>]*))?>")


def recognises_whatsapp(file: File) -> bool:
    """A log's lines begin with a time too, but go on with a level where this has a name."""
    lines = islice(filter(str.strip, clean(file.head).splitlines()), 20)
    stamps = [_STAMP.match(line) for line in lines]
    names = [stamp.string[stamp.end() :].partition(": ") for stamp in stamps if stamp]
    is_chat = any(colon and not re.match(r"[A-Z]{4,8}\b", name) for name, colon, _ in names)
    is_named = "whatsapp" in file.path.name.lower() or file.path.name == "_chat.txt"
    is_text = file.suffix == ".txt" or not file.neighbours
    return is_text and any(stamps[:1]) and (is_chat or is_named) and file.hint != "text"


def read_whatsapp(file: File) -> Iterator[Thread]:
    for when, message in _stamped(file):
        name, colon, text = message.partition(": ")
        first, _, caption = text.partition("\n")
        # A notice has no sender, but can quote a group's name that has a colon.
        if not colon or re.search(r'\n| ["“]|^\u200e', name):
            file.pass_over(_NOTICES)
            continue
        if _NOT_TYPED.match(first.strip()):
            file.pass_over(_NOTICES)
            text = caption
        if text := _APPENDED.sub("", text.strip()):
            yield Thread(file.path.stem, [_said(name, text, when, f"whatsapp:{when}", file)])


def _stamped(file: File) -> Iterator[tuple[str, str]]:
    """Each message after its time. A line with no time goes on with the one before."""
    when, lines, size = "", list[str](), 0
    for line in file.lines():
        stamp = _STAMP.match(line := tidy(line).replace("\u202f", " "))
        if stamp:
            yield from [(when, "".join(lines))] if when else ()
            when, lines, size = f"{stamp['day']} {stamp['clock']}", [line[stamp.end() :]], 0
        elif (size := size + len(line)) < limits.LINE_CHARS:
            lines.append(line)
        else:
            file.pass_over("lines of a message past its first megabyte")
    yield when, "".join(lines)


def recognises_telegram(record: Fields) -> bool:
    is_chat = "messages" in record and re.search(
        "_(chat|group|supergroup|channel|messages)$", str(record.get("type"))
    )
    return bool(is_chat) or "list" in fields_of(record.get("chats"))


def read_telegram(record: Fields, file: File) -> Iterator[Thread]:
    """The export of a whole account says who its owner is, and that of one chat does not."""
    owner = label_of(fields_of(record.get("personal_information")).get("user_id"))
    lists = (list_of(fields_of(record.get(key)).get("list")) for key in ("chats", "left_chats"))
    for chat in [record] if "messages" in record else (each for one in lists for each in one):
        title, key = (label_of(fields_of(chat).get(name)) for name in ("name", "id"))
        for message in map(fields_of, list_of(fields_of(chat).get("messages"))):
            sender = (label_of(message.get("from_id")) or "?").removeprefix("user")
            is_own = sender == owner or chat.get("type") == "saved_messages"
            if message.get("type") != "message":
                file.pass_over(_NOTICES)
            elif "forwarded_from" in message or "via_bot" in message:
                file.pass_over("forwarded messages")
            elif text := _telegram_text(message.get("text"), file):
                name = "me" if is_own else message.get("from") or f"Account {sender}"
                when = message.get("date_unixtime") or message.get("date")
                ref = reference("telegram", message.get("id"), key)
                yield Thread(title, [_said(name, text, when, ref, file)], key)
            else:
                file.pass_over(_MEDIA)


def _telegram_text(text: object, file: File) -> str:
    pieces = list_of(text) or [text]
    own = [each for each in pieces if fields_of(each).get("type") not in ("blockquote", "pre")]
    file.pass_over("quotations and code", len(pieces) - len(own))
    texts = (each.get("text") if isinstance(each, dict) else each for each in own)
    return "".join(each for each in texts if isinstance(each, str)).strip()


def recognises_slack(record: Fields) -> bool:
    is_member = {"id", "profile"} <= record.keys() and ("team_id" in record or "name" in record)
    return is_member or (record.get("type") == "message" and "ts" in record)


def read_slack(record: Fields, file: File) -> Iterator[Thread]:
    """Messages name their senders by id, so the list of members is read before them."""
    members = file.context.members
    if "ts" not in record:
        if not (member := label_of(record["id"])):
            raise Unreadable("the member has no id")
        members[member] = _slack_name(record["profile"]) or label_of(record.get("name")) or member
        file.pass_over("records that are not messages")
    elif record.get("bot_id") or record.get("subtype") not in _SPOKEN_IN_SLACK:
        file.pass_over(_NOTICES)
    elif text := text_of(record.get("text")):

        def spelt_out(link: re.Match[str]) -> str:
            mark, target, label = link.groups()
            return mark.replace("!", "@") + str(label or members.get(target, target))

        user, channel = text_of(record.get("user")), file.path.parent.name or file.path.stem
        name = members.get(user) or _slack_name(record.get("user_profile")) or user
        text = html.unescape(_SLACK_LINK.sub(spelt_out, text))
        ref = reference("slack", record["ts"], user)
        yield Thread(channel, [_said(name, text, record["ts"], ref, file)])
    else:
        file.pass_over(_MEDIA)


def _slack_name(profile: object) -> str | None:
    return label_of(fields_of(profile).get("real_name") or fields_of(profile).get("display_name"))


def _said(name: object, text: str, when: object, ref: str | None, file: File) -> Item:
    speaker = file.speaker((label_of(name) or "").lstrip("~ ") or "Unknown")
    said_at = file.moment(when)
    return Item(content=text, speaker=speaker, said_at=said_at, ref=ref, setting=Setting.PEOPLE)
