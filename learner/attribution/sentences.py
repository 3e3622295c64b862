"""The sentence of `SalesReport`."""

TOO_SOON = (
    "It is too early to compare sales: fewer than two variants had visitors long enough before the last known sale."
)


def describe_ranking(
    leader: str,
    runner_up: str,
    measure: str,
    leader_value: float,
    runner_up_value: float,
    settled: bool,
    is_undersampled: bool,
) -> str:
    """`leader_value` and `runner_up_value` are the leader's and the runner-up's figures per visitor.

    `is_undersampled` says that a variant still in doubt has had far fewer visitors than the leader.
    """
    if 0 < runner_up_value >= leader_value:
        return f"It is too early to tell on {measure}: {leader} is the likeliest best, but is not ahead of {runner_up}."
    if leader_value <= 0:
        return f"{leader} is the most likely to be best on {measure}, but it is too early to tell."
    if runner_up_value > 0 and leader_value < 2 * runner_up_value:
        margin = f"{max(leader_value / runner_up_value - 1, 0.01):.0%} ahead of {runner_up}"
    elif runner_up_value > 0 and leader_value < 20 * runner_up_value:
        margin = f"with {leader_value / runner_up_value:.1f} times {runner_up}'s"
    else:
        margin = f"while {runner_up} shows little or none"
    outlook = (
        "settled" if settled else "not settled yet" + (", and an equal split would settle it sooner" * is_undersampled)
    )
    return f"{leader} leads on {measure} per visitor, {margin}; this is {outlook}."
