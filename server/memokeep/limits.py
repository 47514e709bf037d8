"""How much of anything Memokeep accepts. docs/reference.md lists the same numbers."""

CONTENT_CHARS = 200_000
CONTEXT_CHARS = 4_000
METADATA_CHARS = 16_000
METADATA_DEPTH = 10
TAGS = 50  # And as many triggers.
NAME_CHARS = 200  # A tag, key, namespace or trigger.
QUERY_CHARS = 20_000
RESULTS = 200
PACK_TOKENS = 10_000
HOOK_INPUT_BYTES = 16_000_000
IMPORT_LINE_CHARS = 4_000_000
