"""Reading memory: search, context packs and history."""
