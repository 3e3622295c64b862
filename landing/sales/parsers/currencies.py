"""Currency codes and symbols, from Babel's CLDR data."""

from collections import defaultdict
from functools import cache

lazy from babel import Locale, numbers
lazy from babel.core import get_global

from .cells import normalize_width
from .exceptions import CellError

# Locales whose own currency symbol is recognized. The first owner of a shared symbol, such as "$", is its default.
_SYMBOL_LOCALES = (
    "en_US en_GB en_CA en_AU en_NZ en_SG en_BB en_BM en_BS en_BZ en_FJ en_GI en_JM en_KY en_NA en_TT en_AG en_ZA en_NG "
    "en_PK en_MY es_MX es_AR es_CL es_CO es_UY es_DO zh_TW ja_JP zh_CN sv_SE nb_NO da_DK is_IS pl_PL cs_CZ hu_HU ru_RU "
    "uk_UA tr_TR id_ID th_TH"
)
# Informal symbols that CLDR lacks, and further currencies that are written with a symbol above.
_INFORMAL_SYMBOLS = {
    "$": "HKD BRL DOP",
    "£": "EGP",
    "RS": "INR LKR NPR",
    "EUROS": "EUR",
    "US$,$US": "USD",
    "C$,$CA": "CAD",
    "AU$": "AUD",
    "S$": "SGD",
    "POUND STERLING": "GBP",
    "FR,SFR": "CHF",
    "円,JP¥": "JPY",
    "元,RMB": "CNY",
    "원": "KRW",
    "РУБ": "RUB",
    "LEI": "RON",
    "TL": "TRY",
}
_ENGLISH_WORDS = {"ALL", "BAM", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP"}


@cache
def _get_codes() -> frozenset[str]:
    """Return the ISO 4217 codes in use since 2015: old sales still carry withdrawn ones."""
    periods = (period for periods in get_global("territory_currencies").values() for period in periods)
    return frozenset(code for code, _, end, _ in periods if end is None or end[0] >= 2015) - {"XXX", "XTS"}


def is_currency_code(code: str) -> bool:
    return code in _get_codes()


def is_header_currency(word: str) -> bool:
    """Return whether a header's last word is a currency code. In "Total all" it is not."""
    return is_currency_code(word) and word not in _ENGLISH_WORDS


def _normalize_symbol(symbol: str) -> str:
    return normalize_width(symbol).upper().replace(".", "").strip()


@cache
def _get_symbols() -> dict[str, list[str]]:
    english = Locale("en")
    pairs = [
        (locale.currency_symbols.get(code, code), code)
        for locale in map(Locale.parse, _SYMBOL_LOCALES.split())
        for code in numbers.get_territory_currencies(locale.territory or "")
    ]
    pairs += [(symbol, code) for code, symbol in (*english.currency_symbols.items(), *english.currencies.items())]
    for symbols, codes in _INFORMAL_SYMBOLS.items():
        pairs += [(symbol, code) for symbol in symbols.split(",") for code in codes.split()]
    codes_by_symbol = defaultdict(list)
    for symbol, code in dict.fromkeys((_normalize_symbol(symbol), code) for symbol, code in pairs):
        if is_currency_code(code):
            codes_by_symbol[symbol].append(code)
    return dict(codes_by_symbol)


def find_currencies(text: str) -> list[str]:
    """Return the codes that a code, symbol or name can denote. "USD - U.S. Dollar" and "$ USD" are accepted too."""
    symbol = _normalize_symbol(text)
    code = symbol.strip("$€£¥() ")
    if is_currency_code(code[:3]) and code[3:5] in ("", " -", " ("):
        return [code[:3]]
    return _get_symbols().get(symbol, []) if symbol else []


def resolve_currency(texts: tuple[str, ...], default: str) -> str:
    """Return the one currency that agrees with all `texts`: a row's symbols, its currency cell and the header."""
    candidates: list[str] = []
    for text in filter(None, texts):
        codes = find_currencies(text)
        if not codes:
            raise CellError("is not a currency. Use a code such as USD.")
        candidates = [code for code in candidates if code in codes] if candidates else codes
        if not candidates:
            raise CellError("are different currencies, on one row.")
    if not candidates or default in candidates:
        return default
    if len(candidates) == 1 or candidates[0] in ("USD", "GBP"):
        return candidates[0]
    raise CellError(f"could be {' or '.join(candidates)}.", "currency")


def get_precision(currency: str) -> int:
    return numbers.get_currency_precision(currency)
