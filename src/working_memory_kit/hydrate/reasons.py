"""Finding the reason in a commit message, among its templates, lists of changes and links."""

import re

from working_memory_kit.hydrate.history import Commit
from working_memory_kit.hydrate.wording import joined, names, prose, sentences

_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|^[^\n.]*\w\s*\n```.*?(?:```|\Z)|```.*?(?:```|\Z)|^Conflicts:.*"
    r"|^[-*] \[[ xX]\][^\n]*(?:\n(?![-*] |\n)[^\n]+)*"
    r"|^(?:#|\[\w+\]:|\||>|\t|    (?! *[-*] )|🤖)[^\n]*"
    r"|(?:This )?(?:partially |also )?reverts (?:commits? )?(?:[\da-f]{7,40}|\S*#\d+)\b(?: \([^\n]*\))?\.?"
    r"|,? *reversing\s+changes made to \w+\.?",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_LISTED_CHANGE = re.compile(
    r"(?i)(?:\w+(?:\([^)]*\))?!?: (?-i:[a-z])|(?:add|updat|remov|fix|bump|us|mov|renam|replac|mak|switch|migrat|drop"
    r"|delet|run|swap|chang|implement|creat|refactor|upgrad|convert|clean"
    r"|see|revert|address|undo|apply|breaking changes:)(?:e|e?s|ed)? )"
)
_MECHANICS = re.compile(r"(?i)\b(?:clean revert|revert cleanly|also revert|(?:merge|resolve\w*) (?:\S+ ){0,3}conflict)")
_EXPLAINS = re.compile(r"(?i)\b(?:because|so that|to avoid|due to|the reason|otherwise|since(?! v?\d)|, so we)\b")
_WEIGHS = re.compile(
    r"(?i)\b(?:bre?[ao]k(?:e|es|s|en|ing|age)?|regress\w+|crash\w*|leak\w*|deadlock\w*|corrupt\w*|vulnerab\w+|caus\w+"
    r"|fail\w*|slow\w*|stale|los[et]|too \w+|no way|(?:does|did|do|can|could|is|was)(?:n't| ?not)|can't|difficult"
    r"|le[ad]+s? to|(?:is|are) (?:needed|required)|incorrect\w*|wrong\w*|hangs?|races?|bugs?|flaky|twice"
    r"|unmaintained|deprecated|archived|abandoned|no longer|maintenance|overkill|faster|smaller|simpler|lighter)\b"
)


def reason(commit: Commit, about: tuple[str, ...] = ()) -> str:
    """Return up to three sentences that say why; "" for none. With `about`, each must name one of those words."""
    said = [
        sentence
        for sentence in sentences(_NOT_PROSE.sub("\n", _own_part(commit)))
        if _is_statement(sentence)
        and commit.headline.lower() != sentence.lower().rstrip(".")
        and (not about or any(names(sentence, word) for word in about))
    ][:12]
    weighty = [sentence for sentence in said if weight(sentence)]
    chosen = said if len(said) <= 3 else weighty[:3] or said[:2]
    return prose(joined(chosen).removeprefix("and "), 480)


def _own_part(commit: Commit) -> str:
    """A squashed pull request lists its commits as `* subject`. What follows the later ones is about other things."""
    parts = re.split(r"(?:^|\n\n)\* .*(?=\n\n|$)", commit.body)
    return "\n\n".join(parts[:2]) if re.search(r"\(#\d+\)$", commit.subject) else commit.body


def weight(text: str) -> int:
    """Return 2 for a text that gives a cause, 1 for one that names a harm or a gain, else 0."""
    return 2 if _EXPLAINS.search(text) else 1 if _WEIGHS.search(text) else 0


def _is_statement(sentence: str) -> bool:
    words = re.sub(r"http\S+", "", sentence)
    long_enough = len(words.split()) >= 3 or (not words.isascii() and len(words) > 10)
    whole = long_enough and not sentence.endswith(":") and not _MECHANICS.search(sentence)
    return whole and bool(_EXPLAINS.search(sentence) or not _LISTED_CHANGE.match(sentence))
