"""A run's results in the formats of benchmarks and spreadsheets."""
