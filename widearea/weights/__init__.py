"""Model files: finding, converting and running them."""
