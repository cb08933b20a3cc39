"""Training the recurrent network."""
