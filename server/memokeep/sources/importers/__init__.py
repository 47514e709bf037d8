"""One importer for each format. Each reads its source and yields `Row`s, and stores nothing."""
