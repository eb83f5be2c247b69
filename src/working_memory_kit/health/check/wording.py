"""What the words around a reference say of it: that it is history, or an example, or yet to be made."""

import re

from working_memory_kit.health.check.references import without_code

_GONE = "removed|deleted|dropped|retired|renamed|moved|replaced|split|merged|superseded|migrated|folded|extracted"
_NOUN = r"(?:(?:the|an?|old|file|folder|directory|module|script|target|in|at|under|as|called|named) )*"
_LISTED = r"[\[*_(]*(?:·+(?:, | and | or |, and |, or | / ))*$"
# Right beside the reference, these leave no doubt.
_OLD_BEFORE = (
    rf"\b(?:(?:{_GONE}|ported|moving|migrating|migration|away|out) (?:\w+ )?(?:from|of)"
    r"|formerly(?: \w+)?|previously(?: \w+)?|originally(?: \w+)?|used to(?: \w+){1,2}|no longer(?: \w+)?|there is no"
    r"|(?:commit|tag|revision|history) (?:\w+ ){0,3}(?:contains?|has|had|of|for)"
    r"|(?:the|our) (?:former|previous|deleted|removed)|replaces|replaced|supersedes|removed|deleted|renamed|moved"
    rf"|(?:not|never|n't) (?:recreate|re-create|restore|reintroduce|bring back)|(?<=\()was):? {_NOUN}{_LISTED}"
)
_OLD_AFTER = (
    rf"^[\]*_)]* ?{_NOUN}\(?(?:(?:which|that) )?(?:(?:was|were|has been|have been|is now|are now|now|since|got) )"
    rf"(?:\w+ )?(?:{_GONE})\b|^[\]*_)]* ?{_NOUN}(?:(?:is|are) gone|no longer exists?|\((?:{_GONE})\b)"
)
_HISTORY = (
    rf"\b(?:{_GONE}|formerly|previously|originally|used to|no longer|instead of|rather than|obsolete)\b|\bnot ·"
    r"|· ?(?:→|->) ?·"
)
_PAST_FIELD = r"(?i)\W*(?:tried|what broke|why we backed out|don.t suggest|alternatives considered|source)\W*:"
_EXAMPLE = r"\b(?:e\.g\b|for (?:example|instance)|such as|example\b|like (?:$|·))"
_SPELLING = (
    r"\b(?:naming|named (?:by|after)|(?:pascal|camel|snake|kebab)[ _-]?case|relative (?:path|import|link)s?)\b"
    r"|\b(?:names?|filenames?|(?:pre|suf)fix\w*|extensions?)\b.*" + _EXAMPLE
)
_UNREAL = (
    r"\b(?:optional(?:ly)?\b|if (?:\w+ )?(?:present|exists?|any)\b"
    r"|if ·+ exists|will\b|planned\b|todo\b|create[sd]?\b|generate[sd]?\b|writ(?:es|ten)\b|outputs?\b|saved?\b"
    r"|not?\b|never\b|don.t\b)"
)


def called_old(line: str, start: int, end: int) -> bool:
    """Whether the words next to a reference say outright that it is an old name."""
    before, after = _sides(line, start, end)
    return bool(re.search(_OLD_BEFORE, before) or re.search(_OLD_AFTER, after))


def tells_history(line: str, start: int, end: int) -> bool:
    """Whether the sentence, or the field of an entry, speaks of the past."""
    return in_past_field(line) or bool(re.search(_HISTORY, "·".join(_sides(line, start, end))))


def in_past_field(line: str) -> bool:
    return bool(re.match(_PAST_FIELD, line))


def shows_spelling(line: str, start: int, end: int) -> bool:
    """Whether the sentence leads up to the reference as a sample of how to write names."""
    return bool(re.search(_SPELLING, _sides(line, start, end)[0]))


def supposes(line: str, start: int, end: int) -> bool:
    """Whether the sentence gives an example, or speaks of something that may be, will be or must not be made."""
    before, after = _sides(line, start, end)
    return bool(re.search(_EXAMPLE, before) or re.search(_UNREAL, f"{before}·{after}"))


def _sides(line: str, start: int, end: int) -> tuple[str, str]:
    """Return the sentence before and after a reference, in lower case and with all code blanked."""
    plain = without_code(line)
    before = plain[max(0, start - 300) : start].rstrip("·").removesuffix("@")
    before = re.sub(r"\[[^\]]*\]\($", "", before)
    after = plain[end : end + 300].lstrip("·")
    stop = r"(?<!e\.g)(?<!i\.e)[.!?] "
    return re.split(stop, before.lower())[-1], re.split(stop, after.lower())[0]
