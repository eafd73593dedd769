"""The options that the commands for files of ratings share."""

from argparse import ArgumentParser
from typing import Any

from annotation.rating_files import ReadOptions
from studies.tables import parse_mapping


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--required",
        type=int,
        metavar="N",
        help="ratings per item; gold takes more than half of them (default: as in the files)",
    )
    parser.add_argument(
        "--coding",
        help="the numbers for negative/neutral/positive: --coding=-1/0/1, 0/1/2 or 1/2/3",
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="KEY=HEADER",
        help="which column is which, by header or as #3, such as label=Urteil; repeatable",
    )
    parser.add_argument(
        "--raters", default="", metavar="A,B,C", help="the raters' columns of a wide table"
    )
    parser.add_argument("--sheet", help="the sheet of a workbook")


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(
        coding=options["coding"],
        mapping=parse_mapping(options["column"]),
        sheet=options["sheet"],
        rater_columns=[name for name in options["raters"].split(",") if name.strip()],
    )
