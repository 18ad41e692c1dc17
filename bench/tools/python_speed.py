#!/usr/bin/env python3
"""Times gblas.matmul beside torch.matmul, in turns: a large float product, and a small one's host time."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import gblas
import torch

Call = Callable[[], object]


def seconds_per_call(call: Call, count: int, waits: bool) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        call()
    if waits:
        torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


def medians(ours: Call, theirs: Call, rounds: int, count: int, waits: bool) -> tuple[float, float]:
    """Who goes first alternates, since a hot card slows the second."""
    times: dict[Call, list[float]] = {ours: [], theirs: []}
    for call in times:
        seconds_per_call(call, count, waits)
    for turn in range(rounds):
        for call in (ours, theirs) if turn % 2 == 0 else (theirs, ours):
            times[call].append(seconds_per_call(call, count, waits))
    return statistics.median(times[ours]), statistics.median(times[theirs])


def large_product(n: int) -> None:
    a, b = torch.rand(2, n, n, device="cuda") * 2 - 1
    split, plain = partial(gblas.matmul, a, b, math="split"), partial(torch.matmul, a, b)
    exact = a.double() @ b.double()
    our_error, their_error = (float((call() - exact).norm() / exact.norm()) for call in (split, plain))
    ours, theirs = medians(split, plain, rounds=10, count=5, waits=True)
    print(f'float {n}^3, math="split": {ours * 1e3:.2f} ms against {theirs * 1e3:.2f} ms', end="")
    print(f", {theirs / ours:.2f} times as fast; errors {our_error:.1e} and {their_error:.1e}")


def host_time(n: int, dtype: torch.dtype) -> None:
    a, b = torch.rand(2, n, n, device="cuda", dtype=dtype)
    # Few enough calls that the stream's queue never fills, which would time the device.
    ours, theirs = medians(partial(gblas.matmul, a, b), partial(torch.matmul, a, b), 100, 200, waits=False)
    print(f"host time, {dtype} {n}^3: {ours * 1e6:.2f} us against {theirs * 1e6:.2f} us", end="")
    print(f", {ours / theirs:.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=8192, help="the large product's size")
    parser.add_argument("--small", type=int, default=64, help="the small product's size")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA GPU.")
    torch.manual_seed(1)
    torch.set_float32_matmul_precision("highest")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, gblas {gblas.__version__}")
    for dtype in torch.float32, torch.float16:
        host_time(arguments.small, dtype)
    large_product(arguments.large)


if __name__ == "__main__":
    main()
