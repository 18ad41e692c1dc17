#!/usr/bin/env python3
"""Fits the planner's tile costs to the CSV of gblas_gemm_sweep, and prints rows for tuning/gemm_tiles.hpp.

`estimate` is the model of drivers/gemm/cost.hpp: keep the two alike. Needs SciPy.
"""

import argparse
import csv
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.optimize import least_squares  # type: ignore

LAUNCH_CYCLES = 5000
HOST_CYCLES_PER_LAUNCH = 10000
REDUCE_CYCLES = 5000
MEMORY_BYTES_PER_CYCLE = 12.0
PARTIAL_BYTES_PER_CYCLE = 10.0
ELEMENT_BYTES = {"f32": 4, "f64": 8, "c32": 8, "c64": 16, "f16": 2, "bf16": 2}


@dataclass(frozen=True)
class Sample:
    type: str
    transposes: str
    shape: tuple[int, ...]
    tile: tuple[int, ...]
    resident: int
    split_tiles: int
    splits: int
    split_depth: int
    cycles: float

    @property
    def problem(self) -> tuple[str, tuple[int, ...]]:
        return self.transposes, self.shape


def read_samples(path: str, megahertz: float) -> list[Sample]:
    with open(path, newline="", encoding="utf-8-sig") as file:
        return [
            Sample(
                row["type"],
                row["transposes"],
                tuple(int(row[side]) for side in ("m", "n", "k", "batch")),
                tuple(map(int, row["tile"].split())),
                int(row["resident"]),
                int(row["split_tiles"]),
                int(row["splits"]),
                int(row["split_depth"]),
                float(row["microseconds"]) * megahertz,
            )
            for row in csv.DictReader(file)
        ]


def unit_cycles(cost: Sequence[float], resident: int, groups: int, steps: int) -> float:
    step, latency, overhead = cost

    def wave(together: int) -> float:
        return steps * math.hypot(together * step, latency) + overhead if together else 0.0

    return groups // resident * wave(resident) + wave(groups % resident)


def overlapped(first: float, second: float) -> float:
    return math.sqrt(math.hypot(first**2, second**2))


def estimate(sample: Sample, cost: Sequence[float], units: int) -> float:
    m, n, k, batch = sample.shape
    tile_m, tile_n, tile_k = sample.tile[:3]
    size = ELEMENT_BYTES[sample.type]
    whole = math.ceil(m / tile_m) * math.ceil(n / tile_n) * batch - sample.split_tiles
    parts = sample.split_tiles * sample.splits
    compute = unit_cycles(cost, sample.resident, math.ceil(whole / units), math.ceil(k / tile_k))
    compute += unit_cycles(cost, sample.resident, math.ceil(parts / units), sample.split_depth // tile_k)
    stored_rows = 0 if sample.transposes == "windows" else m
    memory = ((stored_rows + n) * k + m * n) * batch * size / (MEMORY_BYTES_PER_CYCLE * units)
    reduce = REDUCE_CYCLES + parts * tile_m * tile_n * max(size, 4) / (PARTIAL_BYTES_PER_CYCLE * units)
    device = LAUNCH_CYCLES + overlapped(compute, memory) + (reduce if parts else 0)
    return overlapped(device, HOST_CYCLES_PER_LAUNCH * (2 if parts else 1))


def fit(samples: list[Sample], best: dict[object, float], units: int) -> list[float]:
    # Only plans near the best need a good estimate.
    def errors(logs: Sequence[float]) -> list[float]:
        cost = [math.exp(value) for value in logs]
        return [
            math.log(estimate(sample, cost, units) / sample.cycles)
            * (best[sample.problem] / sample.cycles) ** 2
            for sample in samples
        ]

    found = least_squares(errors, [7.0, 6.5, 8.0], bounds=([3, 6, 7], 12), loss="soft_l1", f_scale=0.02)
    return [math.exp(value) for value in found.x]


def report(samples: list[Sample], units: int) -> None:
    by_tile: dict[tuple[int, ...], list[Sample]] = defaultdict(list)
    by_problem: dict[object, list[Sample]] = defaultdict(list)
    for sample in samples:
        by_tile[sample.tile].append(sample)
        by_problem[sample.problem].append(sample)
    best = {problem: min(sample.cycles for sample in group) for problem, group in by_problem.items()}
    costs = {tile: fit(group, best, units) for tile, group in by_tile.items()}
    for tile, cost in costs.items():
        numbers = [by_tile[tile][0].resident, *map(round, cost)]
        print(f"    {{{{{', '.join(map(str, tile))}}}, {{{', '.join(map(str, numbers))}}}}},")
    losses = [
        (
            min(group, key=lambda sample: estimate(sample, costs[sample.tile], units)).cycles / best[problem],
            str(problem),
        )
        for problem, group in by_problem.items()
    ]
    mean = math.exp(sum(math.log(loss) for loss, _ in losses) / len(losses))
    print(f"// chosen time / best time: mean {mean:.3f}, worst {max(losses)[0]:.3f} at {max(losses)[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="+", help="CSV files of gblas_gemm_sweep")
    parser.add_argument("--units", type=int, default=132, help="compute units of 128 float lanes")
    parser.add_argument("--megahertz", type=float, default=1980)
    arguments = parser.parse_args()
    samples = [sample for path in arguments.sweeps for sample in read_samples(path, arguments.megahertz)]
    for kind in sorted({sample.type for sample in samples}):
        print(f"// {kind}")
        report([sample for sample in samples if sample.type == kind], arguments.units)


if __name__ == "__main__":
    main()
