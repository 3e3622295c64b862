from collections import Counter

from landing.sales.parsers import ParseOptions, parse_sales


def parse_text(text, **options):
    return parse_sales(text.encode(), ParseOptions(**options))


def get_revenue(file):
    """Return the won amounts by currency."""
    revenue = Counter()
    for deal in file.deals:
        if deal.is_won:
            revenue[deal.currency] += deal.amount
    return dict(revenue)
