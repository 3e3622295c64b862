"""Keyed hashes of erased email addresses and visitor ids, so that an old file does not restore them."""

from collections.abc import Iterable, Sequence

from landing.core import prepared
from landing.core.signing import compute_digest
from landing.sales.locks import iterate_batches
from landing.sales.models import ErasureTombstone
from landing.sales.records import DealData


def create_tombstones(buyer_keys: Iterable[str], now: float) -> None:
    rows = [ErasureTombstone(digest=compute_digest("erased", key), at=now) for key in set(buyer_keys)]
    ErasureTombstone.objects.bulk_create(rows, update_conflicts=True, unique_fields=["digest"], update_fields=["at"])


def get_erasure_times(buyer_keys: Iterable[str]) -> dict[str, float]:
    if not prepared.count_objects(ErasureTombstone, limit=1):
        return {}
    # Tombstones from data format 1 can be of an address with a curly apostrophe.
    keys_by_digest = {
        compute_digest("erased", spelling): key for key in buyer_keys for spelling in {key, key.replace("'", "’")}
    }
    batches = (ErasureTombstone.objects.filter(pk__in=batch) for batch in iterate_batches(keys_by_digest))
    return {keys_by_digest[digest]: at for rows in batches for digest, at in rows.values_list("digest", "at")}


def remove_erased_buyers(deals: Sequence[DealData]) -> Sequence[DealData]:
    """Only a purchase after the erasure stores a buyer again."""
    if not (erasure_times := get_erasure_times(key for data in deals for key in data.buyer_keys)):
        return deals

    def find_erased_keys(data: DealData) -> set[str]:
        purchased_at = (data.at or 0) if data.is_won else 0
        return {key for key in data.buyer_keys if key in erasure_times and purchased_at <= erasure_times[key]}

    return [data.remove_buyers(find_erased_keys(data)) for data in deals]
