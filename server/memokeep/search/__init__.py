"""Finds memos by keyword and by meaning.

`engine` runs a search. `analyze` reads the query, `candidates` picks passages from the `catalog`,
`signals` measures them, `ranking` orders them, and `relevance` says which are worth showing.
`keyword` is the fallback without a model.
"""
