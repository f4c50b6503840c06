"""Says what to install when the packages of an extra are missing."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def requires(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"this part of memactor needs a package that is missing or too old ({error});"
            f" run: pip install 'memactor[{extra}]'",
            name=error.name,
        ) from error
