"""Fills the templates of `sdk_types` with plausible values. Each text has a mark of its own."""

import base64
import io
import itertools
import json
import re
import struct
import wave
import zlib

from sdk_types import Choice, Slot

MARK = re.compile(r"MK\d+Q")
# The fields that hold what a person, a model or a tool wrote.
TEXTS = {
    *("arguments", "caption", "code", "command", "commands", "content", "context", "diff"),
    *("error", "error_message", "input", "lines", "logs", "message", "output", "queries"),
    *("query", "refusal", "result", "revised_prompt", "snippet", "stderr", "stdout", "text"),
    *("thinking", "title"),
}
SENTENCES = (
    "The ferry for {} leaves pier {} at noon.",
    "Well, I think that {} is really quite close to dock {}.",
    "Booking {} must not be refunded before day {}.",
    "Crate {} weighs {} kg and goes below deck.",
)


def encoded(data):
    return base64.b64encode(data).decode()


def png(side):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + zlib.crc32(name + body).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes(side * (side + 1))))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def wav():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(80))
    return file.getvalue()


PNG, WAV = encoded(png(64)), encoded(wav())
PDF = encoded(
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj\n"
    b"trailer<</Root 1 0 R>>\n%%EOF\n"
)
MEDIA = {"image/png": PNG, "image/heic": PNG, "audio/wav": WAV, "application/pdf": PDF}
FIXED = {
    "image_url": f"data:image/png;base64,{PNG}",
    "audio_url": f"data:audio/wav;base64,{WAV}",
    "file_data": f"data:application/pdf;base64,{PDF}",
    "startOffset": "1s",
    "endOffset": "2s",
    "current_time": "2026-03-02T09:00:00Z",
    "deadline": "2026-03-02T10:00:00Z",
}


class Filler:
    def __init__(self, random, long_share=0.0):
        self.random, self.long_share = random, long_share
        self.numbers = itertools.count(1)
        self.fields_by_mark = {}

    def word(self, stem):
        return f"{stem}_{next(self.numbers)}"

    def signature(self):
        return encoded(b"signed %08d" % next(self.numbers))

    def text(self, field="text"):
        """Every sentence has the mark, so that a shortened text still has it."""
        mark = f"MK{next(self.numbers)}Q"
        self.fields_by_mark[mark] = field
        count = self.random.randint(30, 120) if self.random.random() < self.long_share else 1
        return " ".join(self.random.choice(SENTENCES).format(mark, n) for n in range(count))

    def fill(self, template, name="", parent=None):
        if isinstance(template, dict):
            filled = {key: self.fill(value, key, template) for key, value in template.items()}
            return self.with_media(filled, name)
        if isinstance(template, list):
            return [self.fill(each, name, parent) for each in template]
        if isinstance(template, Choice):
            return self.random.choice(template.values)
        if not isinstance(template, Slot):
            return template
        if template.kind is str:
            return self.string(name, parent)
        if template.kind is dict:
            written = name in ("input", "args", "arguments", "response")
            return {"some_key": self.text(name) if written else self.word("value")}
        if template.kind is bool:
            return self.random.random() < 0.5
        return self.signature() if template.kind is bytes else template.kind(1)

    def string(self, name, parent):
        kind = parent.get("type")
        if name == "arguments":
            return json.dumps({"some_key": self.text(name)})
        if name == "result" and kind == "image_generation_call":
            return PNG
        if name == "code" and "message" in parent:
            return self.word("error")
        if name in TEXTS or (name == "data" and kind == "text"):
            return self.text(name)
        if name in FIXED:
            return FIXED[name]
        if name.lower().endswith(("url", "uri")):
            return f"https://example.com/{self.word('page')}"
        return self.signature() if "signature" in name or "encrypted" in name else self.word(name)

    def with_media(self, filled, name):
        """Makes data agree with the type that is declared beside it."""
        if name == "image_url" and self.random.random() < 0.5:
            filled["url"] = FIXED["image_url"]
        elif name == "input_audio":
            filled.update(data=WAV, format="wav")
        elif filled.get("media_type") == "application/pdf":
            filled["data"] = PDF
        elif filled.get("media_type", "").startswith("image/"):
            filled.update(data=PNG, media_type="image/png")
        elif "mimeType" in filled:
            filled["mimeType"] = self.random.choice(list(MEDIA))
            if "data" in filled:
                filled["data"] = MEDIA[filled["mimeType"]]
            elif self.random.random() < 0.5:
                filled["fileUri"] = f"gs://{self.word('bucket')}/file"
        return filled
