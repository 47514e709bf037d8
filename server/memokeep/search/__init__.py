"""Finding memos: the embedder, candidates, ranking and packing."""
