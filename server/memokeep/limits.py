"""The largest sizes and counts that Memokeep accepts. docs/reference.md lists the same numbers."""

CONTENT_CHARS = 200_000
SENTENCE_CHARS = 1_000  # In a request to remember. Nobody types more.
TURN_CHARS = 8_000
CONTEXT_CHARS = 4_000
METADATA_CHARS = 16_000
METADATA_DEPTH = 10
TAGS = 50  # And as many triggers.
NAME_CHARS = 200  # A tag, key, namespace or trigger.
QUERY_CHARS = 20_000
RESULTS = 200
PACK_TOKENS = 10_000
HOOK_INPUT_BYTES = 16_000_000
IMPORT_LINE_CHARS = 32_000_000
REQUEST_BYTES = 2_000_000
BATCH = 100
NOTE_FILE_BYTES = 5_000_000
DISTILLED_TURNS = 100_000
NEIGHBOURS = 10
GRAPH_DEPTH = 4
GRAPH_NODES = 200
