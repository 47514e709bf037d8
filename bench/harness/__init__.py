"""What the benchmark scripts share: their data, and ways to drive and to break the product."""
