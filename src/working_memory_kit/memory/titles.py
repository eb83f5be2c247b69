"""Titles, the dates in front of them, and the ids made from them."""

import re
import unicodedata
import zlib

_LONGEST_ID = 60
_LONGEST_TITLE = 100

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATED = (
    rf"(?i)[\[(*]{{0,3}}(\d{{4}}([-/.])\d\d?(?:\2\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?[ -]{_MONTH}[ -]\d\d(?:\d\d)?|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
    r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[AP]M| UTC|[-+]\d\d:?\d\d)?)?"
    r"[\])*]*(?:\s*[:|—–]\**\s*|\s+-+\s+|\s+|$)"
)
_USUAL = re.compile(r"(\d{4}-\d\d-\d\d)(?:: | — )(?=\S)")  # The pattern above takes a millisecond to compile.


def split_date(heading: str) -> tuple[str, str]:
    """Return the date that opens a heading, as written ("" if none), and the title after it."""
    found = _USUAL.match(heading) or (re.search(r"\d", heading[:16]) and re.match(_DATED, heading))
    return (found[1], heading[found.end() :] or found[1]) if found else ("", heading)


def id_words(title: str) -> list[str]:
    plain = unicodedata.normalize("NFC", title).lower().replace("'", "").replace("’", "")
    return re.findall(r"[^\W_]+(?:\+\+|#(?!\w))?", plain)


def slug(title: str) -> str:
    """Return a title's id; an id's id is itself. A long one is cut, and ends in a checksum that keeps it apart."""
    whole = "-".join(id_words(title))
    if 0 < len(whole) <= _LONGEST_ID:
        return whole
    start = whole[: _LONGEST_ID - 10]
    checksum = zlib.crc32((whole or title).encode(errors="replace")) & 0xFFFFFF
    return f"{start.rpartition('-')[0] or start or 'entry'}-{checksum:06x}"


def title_of_item(text: str) -> str:
    """Name a bullet or a paragraph by its bold opening, else by its first sentence."""
    line = re.sub(r"^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?", "", text.partition("\n")[0].strip())
    bold = re.match(r"(?:`\w+`\W{1,4})?\*\*(.+?)\*\*(?!\*)", line)
    if bold and split_date(bold[1].rstrip(":"))[0] != bold[1].rstrip(":"):
        return bold[1].rstrip(".: ") or bold[1]
    sentence = re.split(r"(?<=[^.\s]{3})\.\s|(?<=[?。])\s", line[: _LONGEST_TITLE * 2], maxsplit=1)[0].rstrip(".")
    return sentence if len(sentence) <= _LONGEST_TITLE else sentence[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"


def title_of_row(row: str) -> str:
    """Name a table row by its first cell that is more than a date or a number."""
    cells = [cell.strip(" *") for cell in re.split(r"(?<!\\)\|", row)]
    return next((cell for cell in cells if re.search(r"[^\W\d_]{2}", cell) and not split_date(cell)[0]), row)
