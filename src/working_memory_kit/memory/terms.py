"""From any text to the terms that search looks for. Only letters and digits reach SQLite, so no text is syntax."""

from itertools import pairwise
from typing import NamedTuple

from working_memory_kit.memory.words import COMMON, STOP, forms, kin

_LONGEST_QUERY = 4000  # characters; of a longer text, the start and the end are read
_KIN_WEIGHT = 0.5
_PREFIX_WEIGHT = 0.6

# Scripts that put no spaces between words: Thai and Lao, kana, Han and Hangul.
_UNSPACED = (("\u0e01", "\u0eff"), ("\u3040", "\u30ff"), ("\u3400", "\u9fff"), ("\uac00", "\ud7af"))


class Term(NamedTuple):
    """One idea of a query. An entry is credited with the best of its spellings."""

    words: str
    common: bool = False
    is_pair: bool = False  # two neighbouring terms, which count for more where they also stand together

    @property
    def exact(self) -> str:
        return f'"{self.words}"'

    def variants(self) -> list[tuple[str, float]]:
        """Return looser FTS5 queries for the same idea, each with what a match is worth."""
        if self.is_pair:
            return [(f'"{self.words.replace(" ", "")}"', 1.0)]
        bases = forms(self.words)
        found = [(f'"{name}"', _KIN_WEIGHT) for base in bases for name in kin(base)]
        if len(self.words) >= 4 and self.words.isalpha() and not self.common:
            found.append((f'"{self.words[: max(6, len(self.words) - 3)]}" *', _PREFIX_WEIGHT))
        return list(dict.fromkeys(found))


def spaced(text: str) -> str:
    """Prepare text for SQLite's tokenizer: one spelling of each letter, and each unspaced character as a word."""
    if text.isascii():
        return text
    import unicodedata

    text = unicodedata.normalize("NFKC", text).replace("ß", "ss")
    unspaced = {ord(char): f" {char} " for char in set(text) if char >= "\u0e01" and _is_unspaced(char)}
    return text.translate(unspaced) if unspaced else text


def terms_of(query: str) -> list[Term]:
    """Return a query's words, names and neighbouring pairs. Stop words count only if there is nothing else."""
    if len(query) > _LONGEST_QUERY:
        query = f"{query[: _LONGEST_QUERY // 2]} {query[-_LONGEST_QUERY // 2 :]}"
    tokens = _tokens(spaced(query))
    words = [part.lower() for token in tokens for part in _parts(token)]
    terms = [Term(token.lower()) for token in tokens if len(_parts(token)) > 1]
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not _is_unspaced(word):
            terms += [] if word in STOP else [Term(word, _is_common(word))]
        elif _is_unspaced(after):
            terms.append(Term(f"{word} {after}"))
        elif not _is_unspaced(before):
            terms.append(Term(word))
    for first, second in pairwise(words):
        if not (first in STOP or second in STOP or _is_unspaced(first) or _is_unspaced(second)):
            terms.append(Term(f"{first} {second}", _is_common(first) and _is_common(second), is_pair=True))
    if not terms and words:
        terms = [Term(" ".join(words[:12]), common=True)]
    return list(dict.fromkeys(terms))


def _tokens(text: str) -> list[str]:
    # Vowel signs of Indic scripts are not letters, yet lie inside words.
    breaks = {ord(char): " " for char in set(text) if not (char.isalnum() or "\u0900" <= char <= "\u0dff")}
    return [token for token in text.translate(breaks).split() if len(token) <= 80]


def _parts(token: str) -> list[str]:
    """Split a camelCase name into its words."""
    if token[1:].islower() or token.isupper():
        return [token]
    humps = [at for at in range(1, len(token) - 1) if token[at].isupper() and token[at - 1].islower()]
    return [token[start:end] for start, end in pairwise([0, *humps, len(token)])]


def _is_common(word: str) -> bool:
    return not COMMON.isdisjoint(forms(word)) or (len(word) < 3 and word.isdigit()) or len(word) == 1


def _is_unspaced(word: str) -> bool:
    return word >= "\u0e01" and any(first <= word[0] <= last for first, last in _UNSPACED)
