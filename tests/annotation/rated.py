"""Rated batches for tests."""

from annotation.imports.uploads import import_ratings

CELLS = {"-": "negative", "0": "neutral", "+": "positive", "?": "unsure", " ": ""}


def wide_file(*votes):
    """One string for each item, such as "--0+?", with a sign for each rater."""
    header = ",".join(["id", "text", *(f"rater{n}" for n in range(1, len(votes[0]) + 1))])
    rows = [
        ",".join([str(n), f"Die Person sagt Satz {n}.", *(CELLS[sign] for sign in signs)])
        for n, signs in enumerate(votes, 1)
    ]
    return "wide.csv", "\n".join([header, *rows]).encode()


def rated_batch(study, *votes, name="Rated"):
    return import_ratings(study, name, [wide_file(*votes)], required=len(votes[0])).batch
