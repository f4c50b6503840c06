"""ADK's pydantic models as JSON."""

import json
from typing import Any

from memactor.adapters._bank import Json


def dump(model: Any) -> Json:
    return dict(model.model_dump(mode="json", by_alias=True, exclude_none=True))


def load(kind: Any, fields: Json) -> Any:
    # Base64 is decoded into bytes only on the way from JSON text.
    return kind.model_validate_json(json.dumps(fields))


def text_of(content: Any) -> str:
    parts = (content.parts or ()) if content else ()
    return "\n".join(part.text for part in parts if part.text and not part.thought)
