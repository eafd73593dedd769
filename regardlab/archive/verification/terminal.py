"""What recomputing found, as text."""

from typing import Any

from regardlab.archive.verification.checks import DIFFERS


def report_text(report: dict[str, Any]) -> str:
    lines = []
    for check in report["checks"]:
        count = f" ({check['figures']:,} figures)" if check["figures"] else ""
        lines.append(f'{check["outcome"]:<15} {check["kind"]} "{check["name"]}"{count}')
        details = list(check["differences"])
        if more := check["differing"] - len(details):
            details.append(f"and {more:,} more")
        if check["not_recomputed"]:
            details.append(check["not_recomputed"])
        lines += [f"{'':<18}{detail}" for detail in details]
    if report["equal"] is None:
        lines.append("The study has no figures to recompute.")
    elif report["equal"]:
        lines.append(f"All {report['figures']:,} recomputed figures equal the stored ones.")
    else:
        results = sum(check["outcome"] == DIFFERS for check in report["checks"])
        lines.append(f"Figures differ: {report['differing']:,}, in {results:,} of the results.")
    if report["incomplete"]:
        lines.append(f"{report['incomplete']:,} of the results could not be recomputed in full.")
    return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """A name from an archive must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
