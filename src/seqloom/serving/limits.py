"""How much the server takes on."""

MAX_BODY_BYTES = 4 << 20
MAX_TEXTS = 10_000
MAX_CHARACTERS = 20_000  # of one text
MAX_DICTIONARY_LINES = 10_000
MAX_BEAM = 100  # and of an n-best list: wider ones cost more than their share
MAX_CONNECTIONS = 1024
MAX_WAITING = 256  # requests for one model
MAX_SECONDS = 120  # from a request's arrival to its answer

# A unit of work is roughly what one character costs a translator's one hypothesis: about 20 µs.
MAX_WORK = 2_000_000  # of one request
MAX_TEXT_WORK = 200_000  # of one text, which nothing can interrupt
ROUND_WORK = 40_000  # after which other requests for the same model get a turn
SHARED_WORK = 2000  # from which a round is shared among the cores
