#!/usr/bin/env python3
"""Turns the JSON of gblas_bench into a Markdown table of speed ratios and, on request, an SVG plot."""

import argparse
import html
import json
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import mixed_report

LIBRARIES = {"gblas": "#1f6fb4", "cublas": "#5a9e3a", "clblast": "#d9822b", "openblas": "#8a63b8"}
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}

# Microseconds by case, then by library.
Times = dict[str, dict[str, float]]


def median_times(runs: list[dict[str, Any]]) -> Times:
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for run in runs:
        if run.get("error_occurred"):
            print(f"{run['name']}: {run['error_message']}", file=sys.stderr)
        elif run.get("aggregate_name", "median") == "median":
            case, library = run["run_name"].removesuffix("/real_time").rsplit("/", 1)
            samples[case, library].append(run["real_time"] * MICROSECONDS[run["time_unit"]])
    times: Times = defaultdict(dict)
    for (case, library), values in samples.items():
        times[case][library] = statistics.median(values)
    return {case: row for case, row in times.items() if "gblas" in row}


def table(times: Times) -> str:
    peers = list(dict.fromkeys(peer for row in times.values() for peer in row if peer != "gblas"))
    ratios = [
        {case: row[peer] / row["gblas"] for case, row in times.items() if peer in row} for peer in peers
    ]
    lines = [
        ["Case", "gblas, µs", *(f"speed ÷ {peer}" for peer in peers)],
        ["---", *["---:"] * (1 + len(peers))],
    ]
    for case, row in times.items():
        lines.append(
            [case, f"{row['gblas']:.1f}", *(f"{of[case]:.2f}" if case in of else "" for of in ratios)]
        )
    if peers:
        lines.append(
            ["geometric mean", "", *(f"{statistics.geometric_mean(of.values()):.2f}" for of in ratios)]
        )
        lines.append(["median", "", *(f"{statistics.median(of.values()):.2f}" for of in ratios)])
        lines.append(["worst", "", *(f"{min(of.values()):.2f}" for of in ratios)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plot(times: Times) -> str:
    """One group of bars for each case, scaled to the fastest library there."""
    left, length, bar = 300, 400, 13
    shapes = []
    y = 10
    for case, row in times.items():
        shapes.append(f'<text x="{left - 8}" y="{y + bar - 3}" text-anchor="end">{html.escape(case)}</text>')
        for library, time in row.items():
            width = math.ceil(length * min(row.values()) / time)
            colour = LIBRARIES.get(library, "gray")
            shapes.append(f'<rect x="{left}" y="{y}" width="{width}" height="{bar - 2}" fill="{colour}"/>')
            shapes.append(f'<text x="{left + width + 5}" y="{y + bar - 3}">{library} {time:.1f} µs</text>')
            y += bar
        y += 8
    shapes.append(f'<text x="{left}" y="{y + 8}">Speed as a share of the fastest: longer is better</text>')
    size = f'width="{left + length + 140}" height="{y + 18}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file that --benchmark_out wrote")
    parser.add_argument("--only", default="", help="keep the cases whose names contain this")
    parser.add_argument("--plot", type=Path, help="write an SVG here")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_bytes())
        is_mixed = "calls" in results
        calls = [
            mixed_report.Call(**call) for call in results.get("calls", []) if arguments.only in call["name"]
        ]
        runs = [] if is_mixed else results["benchmarks"]
        times = {case: row for case, row in median_times(runs).items() if arguments.only in case}
    except (OSError, ValueError, KeyError, TypeError) as failure:
        sys.exit(f"{arguments.results} is not readable as the JSON of gblas_bench: {failure!r}")
    if not times and not calls:
        sys.exit(f"{arguments.results} has no such result of gblas")
    for library in LIBRARIES:
        if library in results["context"]:
            print(f"- {library}: {results['context'][library]}")
    print(f"\n{mixed_report.summary(calls, results['start']) if is_mixed else table(times)}")
    if arguments.plot:
        arguments.plot.write_text(mixed_report.plot(calls) if is_mixed else plot(times), encoding="utf-8")
        print(f"\nThe plot is in {arguments.plot}.")


if __name__ == "__main__":
    main()
