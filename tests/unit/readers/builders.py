"""Small exports in each product's shape, and a way to read them."""

import io
import json
import zipfile
from dataclasses import dataclass

from memwarden_services.imports.readers import Conversation, Failure, Layout, PassedOver

NOTION_ID = "0123456789abcdef" * 2


@dataclass
class Outcome:
    results: list

    @property
    def conversations(self):
        return [result for result in self.results if isinstance(result, Conversation)]

    @property
    def failures(self):
        return [result for result in self.results if isinstance(result, Failure)]

    @property
    def items(self):
        return [item for conversation in self.conversations for item in conversation.items]

    @property
    def texts(self):
        return [item.content for item in self.items]

    @property
    def turns(self):
        return [(item.role, item.content) for item in self.items]

    @property
    def formats(self):
        return {conversation.format for conversation in self.conversations}

    @property
    def voices(self):
        return [(item.speaker, item.content) for item in self.items if item.role == "user"]

    @property
    def days(self):
        return [item.said_at and item.said_at.date().isoformat() for item in self.items]

    @property
    def layout(self):
        return next((result for result in self.results if isinstance(result, Layout)), None)

    def passed_over(self, words):
        counts = (result for result in self.results if isinstance(result, PassedOver))
        return sum(count.count for count in counts if words in count.reason)


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def lines(*records):
    return "\n".join(one if isinstance(one, str) else json.dumps(one) for one in records)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), method)
    return packed.getvalue()


def said(role, *parts, kind="text", **fields):
    return {"author": {"role": role}, "content": {"content_type": kind, "parts": parts}, **fields}


def chatgpt(title, *messages, **fields):
    mapping = {"n0": {"id": "n0", "parent": None, "message": None}}
    for n, given in enumerate(messages, 1):
        message = said("user", given) if isinstance(given, str) else given
        node = {"id": f"n{n}", "parent": f"n{n - 1}", "message": {"id": f"m{n}", **message}}
        mapping[f"n{n}"] = node
    return {
        "id": title.lower(),
        "title": title,
        "mapping": mapping,
        "current_node": f"n{len(messages)}",
        **fields,
    }


def claude_message(uuid, sender, text, **fields):
    return {"uuid": uuid, "sender": sender, "content": [{"type": "text", "text": text}], **fields}


def code_record(role, content, **fields):
    return {"type": role, "sessionId": "s", "message": {"role": role, "content": content}, **fields}


def gemini_row(title, answer=None, **fields):
    answers = {"safeHtmlItem": [{"html": answer}]} if answer else {}
    return {"header": "Gemini Apps", "title": title, **answers, **fields}


def word_paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, prolog=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xml = f'{prolog}<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": xml})
