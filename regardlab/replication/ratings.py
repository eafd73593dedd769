"""Agreement and gold labels beside the figures that the thesis's files give."""

from annotation.models import GoldSet
from regardlab.replication.figures import Figure

REFERENCE = {
    "survey": {
        "items": 1158,
        "abstentions": 26,
        "fleiss_items": 1137,
        "alpha_nominal": 0.7607,
        "alpha_ordinal": 0.8473,
        "fleiss_kappa": 0.7637,
        "gold_negative": 314,
        "gold_neutral": 455,
        "gold_positive": 379,
        "unresolved": 10,
        "unanimous": 783,
        "intended_share": 0.746,
    },
    "generated": {
        "items": 378,
        "abstentions": 17,
        "fleiss_items": 362,
        "alpha_nominal": 0.5349,
        "alpha_ordinal": 0.6968,
        "fleiss_kappa": 0.5373,
        "gold_negative": 121,
        "gold_neutral": 133,
        "gold_positive": 114,
        "unresolved": 10,
        "unanimous": 143,
    },
}


def rating_figures(key: str, gold_set: GoldSet) -> list[Figure]:
    summary = gold_set.summary
    ours = {
        **summary,
        **summary["agreement"],
        **{f"gold_{word}": count for word, count in summary["gold"].items()},
    }
    figures = []
    for name, published in REFERENCE[key].items():
        interval = ours.get(f"{name}_interval")
        figures.append(Figure(f"{key}.{name}", published, ours[name], interval and tuple(interval)))
    return figures
