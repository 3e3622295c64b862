from typing import NamedTuple

LARGE = "whitepaper"  # the campaign that holds half of everything
ADMIN, PASSWORD = "admin", "only for this benchmark"


class Size(NamedTuple):
    visits: int
    leads: int
    campaigns: int

    @property
    def slugs(self) -> list[str]:
        return [LARGE, *(f"small-{number}" for number in range(1, self.campaigns))]


SIZES = {
    "tiny": Size(4_000, 200, 3),  # a team's first two weeks
    "usual": Size(1_000_000, 50_000, 20),
    "tenfold": Size(10_000_000, 500_000, 200),
}
