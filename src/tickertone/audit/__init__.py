"""Looking for leaks: in a user's own study, and in the protocols of the three papers."""
