"""Input limits, as documented in docs/sales-files.md."""

MAX_BYTES = 512 * 2**20  # A million Shopify rows take about this much.
TOO_LARGE_MESSAGE = f"The file is larger than {MAX_BYTES // 2**20} MB. Split it."
MAX_ROWS = 2_000_000  # Twice what Excel can hold.
MAX_LINES = 10_000_000  # Of a CSV file, with empty lines and the line breaks inside cells.
MAX_COLUMNS = 5_000  # A HubSpot export of all properties has up to a few thousand.
MAX_LINE_LENGTH = 4 * 2**20  # Characters in a line or a cell of a CSV file; CRM notes can be long.
MAX_VALUE_LENGTH = 200  # Characters in an id, a visitor id, an amount or a date.
MAX_AMOUNT = 10**13  # Exclusive. Above any deal in any currency, and with four decimals it fits 64 bits.
MAX_UNCOMPRESSED_BYTES = 2**30  # Bytes of XML in a workbook.
MAX_CELLS = 50_000_000  # Rows times columns of a sheet, empty cells included.
MAX_SPEND_DAYS = 500_000  # Days in all rows of a spend file: 450 ad campaigns for three years.
MAX_SHEETS = 200  # Visible sheets that are searched when none is named.
HEADER_SEARCH_ROWS = 100  # Non-empty rows that are searched for the header.
