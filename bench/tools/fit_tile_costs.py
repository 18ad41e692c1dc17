#!/usr/bin/env python3
"""Fits the planner's tile costs to the CSV of gblas_gemm_sweep, and prints them for the tables in tuning/.

`estimate` is the model of drivers/gemm/cost.hpp: keep the two alike. Needs NumPy and SciPy.
"""

import argparse
import csv
from dataclasses import dataclass
from typing import Any

import numpy as np  # type: ignore
from scipy.optimize import least_squares  # type: ignore

LAUNCH_CYCLES = 5000
PACKING_CYCLES = 4000
HOST_CYCLES_PER_LAUNCH = 11000
REDUCE_CYCLES = 8500
IDLE_UNITS_RELIEF = 0.2
CACHE_BYTES = 32e6
CACHE_BYTES_PER_CYCLE = 16.0
MEMORY_BYTES_PER_CYCLE = 10.0
PARTIAL_BYTES_PER_CYCLE = 11.0
ELEMENT_BYTES = {"f32": 4, "f64": 8, "c32": 8, "c64": 16, "f16": 2, "bf16": 2}
ALIGNMENT_CLASS = {128: 0, 64: 1, 32: 2, 16: 3, 8: 4, 4: 4, 2: 5}
COUNTS = "m n k batch gathers c_in_chunks packs_a packs_b resident split_tiles splits split_depth".split()

# An array with an element for each sample, unless its name says otherwise.
Array = Any


class Samples:
    """One element type's rows, as columns."""

    def __init__(self, rows: list[dict[str, str]], megahertz: float) -> None:
        def numbered(keys: list[str]) -> tuple[list[str], Array]:
            names = list(dict.fromkeys(keys))
            numbers = {name: number for number, name in enumerate(names)}
            return names, np.array([numbers[key] for key in keys])

        self.counts = {name: np.array([float(row[name]) for row in rows]) for name in COUNTS}
        self.element_bytes = ELEMENT_BYTES[rows[0]["type"]]
        self.cycles = megahertz * np.array([float(row["microseconds"]) for row in rows])
        self.a_class, self.b_class = (
            np.array([ALIGNMENT_CLASS[int(row[name])] for row in rows]) for name in ("a_starts", "b_starts")
        )
        self.tile_sides = np.array([row["tile"].split()[:3] for row in rows], float).T
        self.problem_names, self.problem = numbered([row["name"] for row in rows])
        self.loop_names, self.loop = numbered([row["loop"] for row in rows])
        self.tile_names, self.tile = numbered([f"{row['loop']} {row['tile']}" for row in rows])
        self.best_of_problem = np.full(len(self.problem_names), np.inf)
        np.minimum.at(self.best_of_problem, self.problem, self.cycles)


@dataclass
class Costs:
    # Step, latency, overhead and finish.
    of_tile: Array
    # Six loads, the odd wait, two stores, and the cache.
    of_loop: Array


def costs_from(logs: Array, samples: Samples) -> Costs:
    of_tile, of_loop = np.split(np.exp(logs), [4 * len(samples.tile_names)])
    of_loop = of_loop.reshape(-1, 10)
    # A worse alignment never costs less.
    of_loop[:, :6] = of_loop[:, :6].cumsum(axis=1)
    of_loop[:, 7:9] = of_loop[:, 7:9].cumsum(axis=1)
    of_loop[[name == "tiled" for name in samples.loop_names]] = 0
    return Costs(of_tile.reshape(-1, 4), of_loop)


def overlapped(first: Array, second: Array) -> Array:
    return np.sqrt(np.hypot(first**2, second**2))


def estimate(samples: Samples, costs: Costs, units: int) -> Array:
    m, n, k, batch, gathers, c_in_chunks, packs_a, packs_b, resident, split_tiles, splits, split_depth = (
        samples.counts.values()
    )
    size = samples.element_bytes
    tile_m, tile_n, tile_k = samples.tile_sides
    down, across = np.ceil(m / tile_m), np.ceil(n / tile_n)
    rows, cols = m / down, n / across

    def traffic(column: Array) -> Array:
        return costs.of_loop[samples.loop, column]

    step, latency, overhead, finish = costs.of_tile[samples.tile].T
    step = np.hypot(step, tile_k * size * (rows * traffic(samples.a_class) + cols * traffic(samples.b_class)))
    latency = latency + traffic(6) * (np.maximum(samples.a_class, samples.b_class) == 5)
    finish = finish + rows * cols * size * traffic(np.where(c_in_chunks, 7, 8))

    def unit_cycles(groups: Array, steps: Array) -> Array:
        def wave(together: Array) -> Array:
            return (together > 0) * (
                steps * np.hypot(together * step, latency) + overhead + together * finish
            )

        return groups // resident * wave(resident) + wave(groups % resident)

    def device_cycles(groups: Array, steps: Array) -> Array:
        most = np.ceil(groups / units)
        idle = (most - groups / units) / np.maximum(most, 1)
        return unit_cycles(most, steps) * (1 - IDLE_UNITS_RELIEF * idle)

    def moving(moved: Array, touched: Array) -> Array:
        return moved / (
            np.where(touched < CACHE_BYTES, CACHE_BYTES_PER_CYCLE, MEMORY_BYTES_PER_CYCLE) * units
        )

    parts = split_tiles * splits
    compute = device_cycles(down * across * batch - split_tiles, np.ceil(k / tile_k))
    compute += device_cycles(parts, split_depth / tile_k)
    operands = ((m * (1 - gathers) + n) * k + m * n) * batch * size
    packed = (packs_a * m + packs_b * n) * k * batch * size
    reduce = REDUCE_CYCLES + parts * rows * cols * max(size, 4) / (PARTIAL_BYTES_PER_CYCLE * units)
    loaded = down * across * batch * (rows + cols) * k * size
    memory = np.hypot(moving(operands, operands), loaded * traffic(9) / units)
    device = LAUNCH_CYCLES + overlapped(compute, memory) + (parts > 0) * reduce
    device += (packed > 0) * PACKING_CYCLES + moving(2 * packed, operands + packed)
    return overlapped(device, HOST_CYCLES_PER_LAUNCH * (1 + (packed > 0) + (parts > 0)))


def fit(samples: Samples, units: int) -> Costs:
    # Only plans near the best need a good estimate, and an error that all of a problem's share matters less.
    weights = (samples.best_of_problem[samples.problem] / samples.cycles) ** 2
    of_loop = [0.01, 0.002, 0.002, 0.002, 0.002, 0.002, 500, 0.02, 0.01, 0.01]
    start = np.log([400, 300, 3000, 200] * len(samples.tile_names) + of_loop * len(samples.loop_names))

    def errors(logs: Array) -> Array:
        error = np.log(estimate(samples, costs_from(logs, samples), units) / samples.cycles)
        shared = np.bincount(samples.problem, error * weights) / np.bincount(samples.problem, weights)
        return np.r_[(error - 0.7 * shared[samples.problem]) * weights, 0.02 * (logs - start)]

    return costs_from(least_squares(errors, start, loss="soft_l1", f_scale=0.04, max_nfev=40).x, samples)


def report(samples: Samples, units: int) -> None:
    costs = fit(samples, units)
    for name, numbers in zip(samples.loop_names, costs.of_loop, strict=True):
        loads, stores = (", ".join(f"{each:.4f}F" for each in part) for part in (numbers[:6], numbers[7:9]))
        print(f"{name}: traffic_costs{{{{{loads}}}, {numbers[6]:.0f}, {{{stores}}}, {numbers[9]:.4f}F}}")
    for number, (name, numbers) in enumerate(zip(samples.tile_names, costs.of_tile, strict=True)):
        loop, *tile = name.split()
        cost = [samples.counts["resident"][samples.tile == number][0], *numbers]
        print(f"{loop}: {{{{{', '.join(tile)}}}, {{{', '.join(f'{each:.0f}' for each in cost)}}}}},")
    order = np.lexsort((estimate(samples, costs, units), samples.problem))
    chosen = order[np.r_[True, np.diff(samples.problem[order]) > 0]]
    losses = samples.cycles[chosen] / samples.best_of_problem
    worst = f"worst {losses.max():.3f} at {samples.problem_names[losses.argmax()]}"
    print(f"// chosen time / best time: mean {np.exp(np.log(losses).mean()):.3f}, {worst}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="+", help="CSV files of gblas_gemm_sweep")
    parser.add_argument("--units", type=int, default=132, help="compute units of 128 float lanes")
    parser.add_argument("--megahertz", type=float, default=1980)
    arguments = parser.parse_args()
    rows: list[dict[str, str]] = []
    for path in arguments.sweeps:
        with open(path, newline="", encoding="utf-8-sig") as file:
            rows += csv.DictReader(file)
    for kind in sorted({row["type"] for row in rows}):
        print(f"// {kind}")
        report(Samples([row for row in rows if row["type"] == kind], arguments.megahertz), arguments.units)


if __name__ == "__main__":
    main()
