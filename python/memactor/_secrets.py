"""Settings without their secrets, so that they can be printed or saved."""

import re
from typing import Any

_HIDDEN = "***"


def _without_password(url: str) -> str:
    if "://" not in url:
        return url
    address, _, query = re.sub(r"(://[^:@/]*):[^/]*@", r"\1@", url, count=1).partition("?")
    kept = [each for each in query.split("&") if not each.partition("=")[0].endswith("password")]
    return f"{address}?{'&'.join(kept)}".removesuffix("?")


def _shown(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return without_secrets(value)
    if name == "headers":
        return [f"{each.partition('=')[0]}={_HIDDEN}" for each in value]
    if not isinstance(value, str):
        return value
    if name == "token":
        return _HIDDEN
    is_url = name in ("store", "endpoint") or name.endswith("_url")
    return _without_password(value) if is_url else value


def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: _shown(name, value) for name, value in settings.items()}
