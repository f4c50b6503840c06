"""Writes date_words.inc from ICU's data. Run it with Debian's python3 and python3-icu.

The table is made ahead of time because ICU's 30 MB of data would slow every start and fill the
wheel. In a phrase, `#` stands for a number and `@` for a year.
"""

import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import icu

LOCALES = (
    "ar bn cs da de el es fa fi fr he hi hu id it ja ko nb nl pl pt ro ru sv th tr uk vi zh zh_Hant"
)
UNITS = ("day", "week", "month", "year")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NEAR_DAYS = {"LAST_2": "day before yesterday", "LAST": "yesterday", "THIS": "today"}


def month_phrases(locale: icu.Locale) -> Iterator[tuple[str, str]]:
    patterns = icu.DateTimePatternGenerator.createInstance(locale)
    forms = {"yMMMMd": "# {} @", "MMMMd": "# {}", "yMMMM": "{} @", "LLLL": "in {}"}
    for month in range(1, 13):
        day = datetime(1999, month, 17, 12, tzinfo=UTC)
        for skeleton, english in forms.items():
            # People leave out what follows the last field, such as Russian's sign for the year.
            pattern = re.sub(r"(\s*'[^']*'|[\s.])+$", "", patterns.getBestPattern(skeleton))
            text = icu.SimpleDateFormat(pattern, locale).format(day.timestamp())
            phrase = text.replace("1999", "@").replace("17", "#")
            if not re.search(r"\d", phrase):
                yield phrase, english.format(f"{day:%b}".lower())


def relative_phrases(locale: icu.Locale) -> Iterator[tuple[str, str]]:
    words = icu.RelativeDateTimeFormatter(locale)
    for direction, english in NEAR_DAYS.items():
        yield (
            words.format(getattr(icu.UDateDirection, direction), icu.UDateAbsoluteUnit.DAY),
            english,
        )
    for unit in UNITS[1:] + WEEKDAYS:
        for direction in ("last", "this") if unit in UNITS else ("last",):
            phrase = words.format(
                getattr(icu.UDateDirection, direction.upper()),
                getattr(icu.UDateAbsoluteUnit, unit.upper()),
            )
            yield phrase, f"{direction} {unit}"
    for unit in UNITS:
        # These counts reach every plural form.
        for count in (1, 2, 3, 5, 11):
            counted = getattr(icu.UDateRelativeUnit, f"{unit.upper()}S")
            phrase = words.format(float(count), icu.UDateDirection.LAST, counted)
            number = "#" if str(count) in phrase else count
            yield phrase.replace(str(count), "#"), f"{number} {unit}s ago"


def folded(phrase: str) -> str:
    plain = unicodedata.normalize("NFC", phrase.casefold())
    return " ".join(plain.replace("\u200f", "").replace("\u2019", "'").split())


def line_for(name: str) -> str:
    locale = icu.Locale(f"{name}@calendar=gregorian;numbers=latn")
    found = [*month_phrases(locale), *relative_phrases(locale)]
    phrases = {folded(phrase): english for phrase, english in found if phrase}
    language = locale.getDisplayLanguage(icu.Locale("en")).lower()
    listed = "|".join(f"{phrase}={english}" for phrase, english in phrases.items())
    return f'{{"{language}", "{listed}"}},\n'


if __name__ == "__main__":
    heading = (
        f"// Made by generate_date_words.py from the data of ICU {icu.ICU_VERSION}, which is\n"
        "// copyright Unicode, Inc., under the Unicode License.\n"
    )
    lines = "".join(line_for(name) for name in LOCALES.split())
    Path(__file__).with_name("date_words.inc").write_text(heading + lines, encoding="utf-8")
