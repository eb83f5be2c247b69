"""Scoring entries against a query: BM25, with titles and keywords as fields of their own.

SQLite's own ranking cannot tell a rare word from a common one in a memory of five entries, and takes no variants.
So it is asked for one spelling at a time, only for how strongly each entry holds it, and the rest is done here.
"""

from math import log
from typing import NamedTuple

from working_memory_kit.memory.index import Index
from working_memory_kit.memory.terms import Term

# A word's rarity is judged as if the memory also held this many ordinary entries, of which these shares hold it.
_PRIOR_ENTRIES = 30
_PRIOR_SHARE = 0.01
_PRIOR_SHARE_COMMON = 0.3
_COMMON_WEIGHT = 0.6
_NAMED_BONUS = 0.8  # for a word in the title or the keywords
_PAIR_WEIGHT = 0.3
_BODY = 1.0
_SHORTLIST = 100


class Effort(NamedTuple):
    """Limits that keep a search's time flat as the memory grows."""

    terms: int  # how many of a query's terms are tried
    matches: int  # how many matches are scored, rarest term first
    thorough: bool  # whether the remaining terms still count for the best entries


class Ranking(NamedTuple):
    scores: list[tuple[int, float]]  # rows, best first
    weights: dict[Term, float]  # what each term could add
    held: dict[int, dict[Term, float]]


def rank(index: Index, terms: list[Term], effort: Effort, among: set[int] | None = None) -> Ranking:
    size = index.size()
    terms = sorted(terms, key=lambda term: (term.is_pair, term.common))[: effort.terms]
    most = size if effort.thorough else effort.matches
    counts = {term: _count(index, term.exact, most) for term in terms if not term.is_pair}
    frequent = {term.words for term, count in counts.items() if count > effort.matches}
    pairs = [term for term in terms if term.is_pair and (effort.thorough or frequent.isdisjoint(term.words.split()))]
    counts |= {term: _count(index, term.exact, most) for term in pairs}
    held: dict[int, dict[Term, float]] = {}
    allowance = effort.matches
    for term in sorted(counts, key=counts.__getitem__):
        for query, worth in [(term.exact, 1.0), *term.variants()]:
            is_exact = query == term.exact
            count = counts[term] if is_exact else _count(index, query, min(most, max(allowance, 0)))
            if not count or (query.endswith("*") and count == counts[term]):
                continue
            shortlist = None
            if count > allowance and not (is_exact and effort.thorough and not held):
                if not (is_exact and effort.thorough):
                    continue
                shortlist = [row for row, _ in _totals(held)[:_SHORTLIST]]
            else:
                allowance -= count
            weight = worth * _weight(term, max(count, counts[term]), size)
            weight *= _PAIR_WEIGHT if term.is_pair and is_exact else 1
            for row, strength in _strengths(index, query, count, size, shortlist):
                if among is None or row in among:
                    credit = held.setdefault(row, {})
                    credit[term] = max(credit.get(term, 0), weight * strength)
    return Ranking(_totals(held), {t: _weight(t, c, size) for t, c in counts.items() if not t.is_pair}, held)


def _totals(held: dict[int, dict[Term, float]]) -> list[tuple[int, float]]:
    return sorted(((row, sum(credit.values())) for row, credit in held.items()), key=lambda item: (-item[1], item[0]))


def _weight(term: Term, count: int, size: int) -> float:
    share = _PRIOR_SHARE_COMMON if term.common else _PRIOR_SHARE
    rarity = log((size + _PRIOR_ENTRIES) / (max(count, 1) + _PRIOR_ENTRIES * share))
    return rarity * (_COMMON_WEIGHT if term.common else 1)


def _count(index: Index, query: str, most: int) -> int:
    """Return how many entries match, or `most` + 1 if there are more."""
    sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return int(index.db.execute(sql, (query, most + 1)).fetchone()[0])


def _strengths(index: Index, query: str, count: int, size: int, rows: list[int] | None) -> list[tuple[int, float]]:
    """Return how strongly each entry holds a phrase: 1 for once in an entry of usual length, at most about 3."""
    only = "" if rows is None else f" AND +rowid IN ({','.join(map(str, rows))})"
    sql = f"SELECT rowid, bm25(words, 0, {_BODY}, {_BODY}), bm25(words, 1, 1, 0) FROM words WHERE words MATCH ?{only}"
    rarity = max(log((size - count + 0.5) / (count + 0.5)), 0) or 1e-6  # SQLite's, to be divided out
    return [(row, -body / rarity + _NAMED_BONUS * bool(named)) for row, body, named in index.db.execute(sql, (query,))]
