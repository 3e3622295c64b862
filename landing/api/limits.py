"""Size limits of API requests. docs/api.md repeats them."""

MAX_BODY = 2**20  # bytes; a full batch of sales takes about a quarter
MAX_URL = 10_000  # characters of a URL or a User-Agent; browsers and proxies stop near 8,000
MAX_TOKEN = 4000  # characters; a token with every tag is under 3,000
MAX_ANSWERS = 100  # of one lead
MAX_SALES = 1000  # in one call
MAX_STAGES = 1000  # in one call
MAX_CONTACTS = 100  # addresses of one sale
MAX_KINDS = 20  # kinds of reward with a value of their own, for one visitor
# The histograms keep three significant digits, so a bounded range is a bounded number of bins.
MIN_REWARD, MAX_REWARD = 0.001, 1_000_000
MAX_DETAILS = 50  # field errors in one response
