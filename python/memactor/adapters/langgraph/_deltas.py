"""Bytes as text, compressed against earlier bytes that they mostly repeat."""

import base64

import zstandard

_RADIX = 8
_MAX_WINDOW_LOG = 30


def base_number(number: int) -> int:
    """Which earlier version the version `number` is stored against.

    It is `number` with its lowest octal digit that is not zero lowered by one. So a read applies at
    most seven deltas for each digit, and a change is stored again at most once for each digit.
    """
    step = 1
    while number % (step * _RADIX) == 0:
        step *= _RADIX
    return number - step


def _dictionary(base: bytes) -> "zstandard.ZstdCompressionDict | None":
    if not base:
        return None
    return zstandard.ZstdCompressionDict(base, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def pack(data: bytes, base: bytes = b"") -> str:
    # The default window and tables are too small to find matches all over a large base.
    window_log = min(max((len(base) + len(data)).bit_length(), 12), _MAX_WINDOW_LOG)
    table_log = min(window_log - 1, 23)
    parameters = zstandard.ZstdCompressionParameters.from_level(
        3, window_log=window_log, hash_log=table_log, chain_log=table_log, write_checksum=True
    )
    packer = zstandard.ZstdCompressor(dict_data=_dictionary(base), compression_params=parameters)
    return base64.b64encode(packer.compress(data)).decode()


def unpack(text: str, base: bytes = b"") -> bytes:
    unpacker = zstandard.ZstdDecompressor(_dictionary(base), max_window_size=1 << _MAX_WINDOW_LOG)
    return bytes(unpacker.decompress(base64.b64decode(text)))
