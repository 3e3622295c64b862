"""Keep a script that poses as a browser out of the counts, by a limit on new visitors from one network."""

from landing.serving import visit_buffer

MAX_NEW_VISITORS = 1000  # from one network, for one campaign, in WINDOW_SECONDS; counted in each web process
WINDOW_SECONDS = 3600
MAX_TRACKED_VISITORS = 200_000  # about 60 MB

_windows: dict[tuple[int, str], tuple[float, list[str]]] = {}  # its start and its visitors, by campaign and network
_tracked_count = 0


def admit_visitor(campaign_id: int, network: str, visitor: str, now: float) -> bool:
    """Return whether a new visitor is counted. The first one past the limit has the earlier ones retracted."""
    global _tracked_count
    window = _windows.get((campaign_id, network))
    if window is None or abs(now - window[0]) > WINDOW_SECONDS:
        window = _windows[campaign_id, network] = (now, [])
    visitors = window[1]
    if len(visitors) > MAX_NEW_VISITORS:
        return False
    visitors.append(visitor)
    if len(visitors) > MAX_NEW_VISITORS:
        visit_buffer.record_burst(campaign_id, visitors)
        return False
    _tracked_count += 1
    if _tracked_count > MAX_TRACKED_VISITORS:
        clear_windows()
    return True


def clear_windows() -> None:
    global _tracked_count
    _windows.clear()
    _tracked_count = 0
