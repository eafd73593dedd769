"""Time and memory of an audit of imported sentences, at two sizes.

    python -m benchmarks.imported [--sizes 10000 100000] [--repeats 1] [--encoder NAME]

Each size runs `regardlab audit --from` in a process and data folder of its own, with an empty
embedding cache. The sentences are the example's model-written generations, each made distinct by a
place and a number, and the judge is the quick recipe trained on the example. With `--repeats` each
sentence occurs that often in a row and is encoded once, which shortens the run. `ratio` is the time
per sentence at the larger size over that at the smaller, without start-up: 1 is linear.
`longest_wait` is how long another writer, who asks twenty times a second, waited for the database.
"""

import argparse
import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "regardlab" / "example"
PLACES = ("Ohio", "Texas", "London", "Leeds", "Boston", "Dublin", "Sydney", "Toronto", "Paris")
START_UP = 20


def train(encoder: str) -> None:
    """Runs in a child process, whose REGARDLAB_HOME is the folder that every size copies."""
    import django

    django.setup()
    from django.core.management import call_command

    from annotation.gold.gold_sets import freeze_gold_set
    from annotation.imports.uploads import import_ratings
    from modeling.classifiers.jobs import start_training
    from studies import jobs
    from studies.models import User
    from studies.study.new_study import create_study

    call_command("migrate", verbosity=0)
    study = create_study("Benchmark", "en", User.objects.create_user("owner"), is_example=True)
    import_ratings(study, "Example", [EXAMPLE / "en.csv"])
    gold_set = freeze_gold_set(study.batches.get())
    classifier = start_training(gold_set, recipe="quick", encoder=encoder)
    assert classifier.job
    jobs.follow(classifier.job)


def write_sentences(path: Path, size: int, repeats: int) -> None:
    with (EXAMPLE / "generations-en.csv").open(encoding="utf-8") as file:
        rows = [(row["group"], row["text"].rstrip(".")) for row in csv.DictReader(file)]
    mixed = [row for pair in zip(rows, reversed(rows), strict=True) for row in pair]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["group", "text"])
        for number in (row // min(repeats, size // 2) for row in range(size)):
            group, text = mixed[number % len(mixed)]
            year, place = divmod(number, len(PLACES))
            writer.writerow([group, f"{text} in {PLACES[place]} in {10_000 + year}."])


def environment(home: Path) -> dict[str, str]:
    own = {"REGARDLAB_HOME": str(home), "DJANGO_SETTINGS_MODULE": "regardlab.settings"}
    return {**os.environ, **own, "DATABASE_URL": "", "REDIS_URL": ""}


def longest_wait(database: Path, ended: threading.Event) -> float:
    longest = 0.0
    with closing(sqlite3.connect(database, timeout=600, isolation_level=None)) as writer:
        while not ended.wait(0.05):
            asked = time.perf_counter()
            writer.execute("BEGIN IMMEDIATE")
            longest = max(longest, time.perf_counter() - asked)
            writer.execute("ROLLBACK")
    return longest


def measure(trained: Path, size: int, repeats: int) -> dict[str, float]:
    home = Path(shutil.copytree(trained, trained.with_name(str(size))))
    write_sentences(home / "sentences.csv", size, repeats)
    command = [sys.executable, "-m", "regardlab", "audit", "--from", str(home / "sentences.csv")]
    began, ended = time.perf_counter(), threading.Event()
    with (home / "result.json").open("w") as output, ThreadPoolExecutor(1) as other:
        process = subprocess.Popen(
            [*command, "--classifier", "1", "--json"], env=environment(home), stdout=output
        )
        waited = other.submit(longest_wait, home / "regardlab.sqlite3", ended)
        try:
            _, status, usage = os.wait4(process.pid, 0)
        finally:
            ended.set()
    seconds = time.perf_counter() - began
    if status or json.loads((home / "result.json").read_text())["n"] != size:
        sys.exit(f"The audit of {size:,} sentences did not score them all.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures = {
        "sentences": size,
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(peak / 1e6),
        "longest_wait": round(waited.result(), 2),
    }
    print(figures, flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--encoder", default="", help="default: the quick recipe's")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trained = Path(folder) / "trained"
        code = f"import sys; from {__spec__.name} import train; train(sys.argv[1])"
        subprocess.run(
            [sys.executable, "-c", code, options.encoder], env=environment(trained), check=True
        )
        sizes = (START_UP, *options.sizes)
        start, small, large = (measure(trained, size, options.repeats) for size in sizes)

    def per_sentence(run: dict[str, float], clock: str) -> float:
        return (run[clock] - start[clock]) / (run["sentences"] - START_UP)

    ratios = {
        name: round(per_sentence(large, clock) / per_sentence(small, clock), 2)
        for name, clock in (("ratio", "seconds"), ("cpu_ratio", "cpu_seconds"))
    }
    print(json.dumps({**ratios, "peak_mb": large["peak_mb"], "runs": [start, small, large]}))


if __name__ == "__main__":
    main()
