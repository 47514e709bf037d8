"""English grammar that several rules share: sentences, speech acts and stock phrases."""
