"""The vocabulary of status words and boolean flags."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from .cells import normalize_words
from .results import Status


def _split_words(words: str) -> frozenset[str]:
    return frozenset(words.split(", "))


TRUE_WORDS = _split_words("true, yes, y, 1, ja, oui, si, sí, sim, wahr, vrai")
FALSE_WORDS = _split_words("false, no, n, 0, nein, non, não, nee, falsch, faux")
PARTIAL_REFUND_WORDS = _split_words("partially refunded, partly refunded, partial refund")
# Words whose meaning depends on the vendor ("closed", "processing", "active") belong in its layout.
_WORDS = {
    Status.WON: TRUE_WORDS
    | PARTIAL_REFUND_WORDS
    | _split_words(
        "won, closed won, closedwon, paid, succeeded, success, successful, complete, completed, captured, settled, "
        "sold, sale, payment, charge, purchase, gewonnen, bezahlt, abgeschlossen, gagné, gagnée, payé, ganado, ganada, "
        "pagado, ganho, pago"
    ),
    Status.OPEN: FALSE_WORDS
    | _split_words(
        "open, new, pending, unpaid, not paid, not won, authorized, partially paid, uncaptured, incomplete, draft, "
        "due, overdue, on hold, in progress, pending payment, requires payment method, requires action, "
        "requires capture, requires confirmation, offen, ausstehend, lead, qualified, qualify, discovery, demo, "
        "proposal, propose, negotiation, negotiate, prospecting, qualification, needs analysis, value proposition, "
        "id decision makers, perception analysis, proposal price quote, negotiation review, meet present, "
        "appointment scheduled, qualified to buy, presentation scheduled, decision maker bought in, contract sent"
    ),
    Status.LOST: _split_words(
        "lost, closed lost, closedlost, deleted, abandoned, disqualified, dropped, rejected, withdrawn, cancelled, "
        "canceled, void, voided, expired, verloren, storniert, abgebrochen, perdu, perdue, annulé, annulée, "
        "perdido, perdida, cancelado, cancelada"
    ),
    Status.FAILED: _split_words("failed, payment failed, declined, blocked, uncollectible"),
    Status.REFUNDED: _split_words(
        "refunded, fully refunded, refund, returned, reversed, chargeback, charged back, dispute lost, erstattet, "
        "remboursé, reembolsado"
    ),
}
_STATUS_BY_WORD = {word: status for status, words in _WORDS.items() for word in words}
# Stages are often numbered, annotated or prefixed: "6 - Closed Won", "Closed Lost (no budget)", "wc-completed".
_DECORATED_STATUS = re.compile(r"(?:\d+ )?(closed won|closed lost)\b.*|(?:\d+|wc) (.+)")
_UNSET = re.compile(r"none|null|nan|nat|n ?a|active|(?:not?|nicht) .*|(?:[a-z]{3} ?)?0[0 ]*(?:[a-z]{3})?")

# Words that identify an unmapped column as a status. Those that are common in other columns are excluded.
_GENERIC_WORDS = FALSE_WORDS | _split_words("new, lead, demo, discovery, qualified, due, expired, abandoned, blocked")
REVOKING_WORDS = (_WORDS[Status.LOST] | _WORDS[Status.FAILED] | _WORDS[Status.REFUNDED]) - _GENERIC_WORDS
PIPELINE_WORDS = (_WORDS[Status.OPEN] - _GENERIC_WORDS) | _split_words("won, closed won, gewonnen, gagné, ganado")


def parse_status(
    text: str, won: Sequence[str] = (), vendor_statuses: Mapping[str, str] = frozendict()
) -> Status | None:
    """Return the status that `text` denotes, or None if it is unknown."""
    key = normalize_words(text)
    if any((key or text) == (normalize_words(word) or word) for word in won):  # A check mark has no words.
        return Status.WON
    if decorated := _DECORATED_STATUS.fullmatch(key):
        key = decorated[1] or decorated[2]
    if key in vendor_statuses:
        return Status(vendor_statuses[key])
    return None if key.isdigit() and text != key else _STATUS_BY_WORD.get(key)


@lru_cache(maxsize=256)
def is_set(text: str) -> bool:
    """Return whether a flag column's cell holds anything but a false, zero or empty value."""
    if not (key := normalize_words(text)):
        return any(mark in text for mark in "✓✔☑✅")
    return key not in FALSE_WORDS and not _UNSET.fullmatch(key)


def is_flag(text: str) -> bool:
    key = normalize_words(text)
    return text in ("0", "1") or (not any(map(str.isdigit, key)) and (key in TRUE_WORDS | {"x", ""} or not is_set(key)))


def is_partial_refund(text: str) -> bool:
    return normalize_words(text) in PARTIAL_REFUND_WORDS


def is_refund_row(text: str) -> bool:
    """Return whether the status marks the refund itself, as in a ledger, rather than a refunded sale."""
    return normalize_words(text) == "refund"
