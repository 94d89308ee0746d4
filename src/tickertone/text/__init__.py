"""From raw text to a score per text: cleaning, company linking, scorers and their cache."""
