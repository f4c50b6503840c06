"""One exception for each error code."""

from typing import ClassVar


class Error(Exception):
    """What every operation raises. `code` is the word that the other surfaces use."""

    code: ClassVar[str] = "internal"
    field: str | None = None
    """The path of the request's field that is at fault, as in `items[0].trust`, if any."""


class InvalidArgument(Error):
    """The request is malformed. Nothing was stored."""

    code = "invalid_argument"


class NotFound(Error):
    """There is no such bank, item or transaction."""

    code = "not_found"


class Conflict(Error):
    """The request contradicts what is stored."""

    code = "conflict"


class Denied(Error):
    """The agent lacks the right."""

    code = "denied"


class TooLarge(Error):
    """A limit on size was passed."""

    code = "too_large"


class Overloaded(Error):
    """Work stayed pending until the deadline, or too many calls wait. Nothing was stored."""

    code = "overloaded"


class Unavailable(Error):
    """The store, server or model is out of reach. A write may still have been stored."""

    code = "unavailable"


class Timeout(Error):
    """The deadline passed. A write may still have been stored: repeat it with its `key`."""

    code = "timeout"


class Cancelled(Error):
    """The call was cancelled. A write may still have been stored: repeat it with its `key`."""

    code = "cancelled"


class Corrupt(Error):
    """The store is damaged."""

    code = "corrupt"


class Internal(Error):
    """A fault in memactor itself."""

    code = "internal"


BY_CODE = {each.code: each for each in Error.__subclasses__()}

for _each in (Error, *BY_CODE.values()):
    _each.__module__ = "memactor"
