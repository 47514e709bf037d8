"""Files that hold memos: the importers, the JSON export, and the sync and team folders.

An import goes from `detect_format` to one of the `importers`, whose rows `batch_import` stores.
"""
