"""The summary and the plot of the mixed suite, for report.py."""

import html
import math
import statistics
from dataclasses import dataclass
from typing import Any

# A call that takes the peer fewer microseconds than this is mostly its launch.
LONG = 15.0
KINDS = {"gemm": "#1f6fb4", "batch": "#5a9e3a", "level3": "#d9822b", "level2": "#8a63b8", "level1": "#c23b4b"}
WORST_LISTED = 10


@dataclass
class Call:
    name: str
    kind: str
    # Microseconds, by library.
    times: dict[str, float]
    # The kernels that gblas's first call compiled, and the seconds by which it outlasted a warm one.
    compiled: int
    delay: float
    is_failed: bool

    def ratio(self, peer: str) -> float:
        return self.times[peer] / self.times["gblas"]


def peers_of(calls: list[Call]) -> list[str]:
    """cuBLAS comes first, and gblas's own variants last."""
    names = dict.fromkeys(name for call in calls if "gblas" in call.times for name in call.times)
    return sorted((name for name in names if name != "gblas"), key=lambda name: name.startswith("gblas"))


def shared_with(peer: str, calls: list[Call]) -> list[Call]:
    return [call for call in calls if peer in call.times and "gblas" in call.times]


def markdown(head: list[str], rows: list[list[str]]) -> str:
    lines = [head, ["---", *["---:"] * (len(head) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def figures(title: str, ratios: list[float]) -> list[str]:
    return [
        title,
        str(len(ratios)),
        f"{statistics.geometric_mean(ratios):.2f}",
        f"{statistics.median(ratios):.2f}",
        f"{sum(ratio < 0.9 for ratio in ratios) / len(ratios):.0%}",
        f"{min(ratios):.2f}",
    ]


def comparison(title: str, calls: list[Call], peer: str) -> str:
    groups = {"all": calls} | {kind: [call for call in calls if call.kind == kind] for kind in KINDS}
    rows = [figures(name, [call.ratio(peer) for call in group]) for name, group in groups.items() if group]
    worst = [
        [call.name, f"{call.times['gblas']:.1f}", f"{call.times[peer]:.1f}", f"{call.ratio(peer):.2f}"]
        for call in sorted(calls, key=lambda call: call.ratio(peer))[:WORST_LISTED]
    ]
    return "\n\n".join(
        [
            f"### {title}",
            markdown([f"Speed ÷ {peer}", "calls", "geometric mean", "median", "under 0.9", "worst"], rows),
            markdown(["The worst", "gblas, µs", f"{peer}, µs", "ratio"], worst),
        ]
    )


def stalls(calls: list[Call], start: dict[str, Any]) -> str:
    stalled = [call for call in calls if call.compiled > 0]
    groups = {"all": stalled} | {kind: [call for call in stalled if call.kind == kind] for kind in KINDS}
    rows = [
        [
            name,
            str(len(group)),
            str(sum(call.compiled for call in group)),
            f"{sum(call.delay for call in group):.1f}",
            f"{max((call.delay for call in group), default=0):.2f}",
        ]
        for name, group in groups.items()
        if group or name == "all"
    ]
    others = [call.delay for call in calls if call.compiled == 0] or [0]
    notes = [f"Seed {start['seed']}, {len(calls)} calls, caches {start['caches']}."]
    if start["ahead"] != "none":
        notes.append(f"{start['kernels']} kernels were compiled ahead, in {start['seconds']:.1f} s.")
    notes.append(
        f"The other first calls lost {sum(others):.2f} s, and at most {max(others) * 1e3:.0f} ms each."
    )
    head = ["First calls that compiled", "calls", "kernels", "seconds", "longest, s"]
    return "\n\n".join(["### Stalls", markdown(head, rows), " ".join(notes)])


def summary(calls: list[Call], start: dict[str, Any]) -> str:
    sections = []
    for peer in peers_of(calls):
        shared = shared_with(peer, calls)
        long = [call for call in shared if call.times[peer] >= LONG]
        short = [call for call in shared if call.times[peer] < LONG]
        for length, group in ((f"{LONG:.0f} µs or more", long), (f"under {LONG:.0f} µs", short)):
            if group:
                sections.append(comparison(f"Calls that take {peer} {length}", group, peer))
    sections.append(stalls(calls, start))
    sections.extend(f"gblas FAILED on {call.name}" for call in calls if call.is_failed)
    return "\n\n".join(sections)


def plot(calls: list[Call]) -> str:
    """A dot for each call: its speed ratio against the first peer's time, both on logarithmic axes."""
    peer = next(iter(peers_of(calls)), "gblas")
    calls = shared_with(peer, calls)
    left, top, width, height = 50, 30, 640, 320
    decades = [math.log10(time) for time in (LONG, *(call.times[peer] for call in calls))]
    octaves = [math.log2(ratio) for ratio in (0.5, 2, *(call.ratio(peer) for call in calls))]
    first, last = math.floor(min(decades)), math.ceil(max(decades))
    lowest, highest = math.floor(min(octaves)), math.ceil(max(octaves))

    def x(time: float) -> float:
        return round(left + width * (math.log10(time) - first) / (last - first), 1)

    def y(ratio: float) -> float:
        return round(top + height * (highest - math.log2(ratio)) / (highest - lowest), 1)

    def label(across: float, down: float, words: str, anchor: str = "middle", colour: str = "black") -> str:
        return f'<text x="{across}" y="{down}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    dashed = 'stroke="gray" stroke-dasharray="4"'
    shapes = [
        f'<path d="M{x(LONG)} {top}v{height}M{left} {y(0.9)}h{width}" {dashed}/>',
        label(left, top - 12, f"Speed ÷ {html.escape(peer)}", "start"),
        label(left + width / 2, top + height + 34, f"Time of {html.escape(peer)}, µs"),
    ]
    for time in (10.0**decade for decade in range(first, last + 1)):
        shapes.append(f'<path d="M{x(time)} {top}v{height}" stroke="#ddd"/>')
        shapes.append(label(x(time), top + height + 16, f"{time:g}"))
    for ratio in (2.0**octave for octave in range(lowest, highest + 1)):
        shapes.append(f'<path d="M{left} {y(ratio)}h{width}" stroke="{"black" if ratio == 1 else "#ddd"}"/>')
        shapes.append(label(left - 6, y(ratio) + 4, f"{ratio:g}", "end"))
    for place, (kind, colour) in enumerate(KINDS.items()):
        shapes.append(label(left + width - 60 * (len(KINDS) - place), top - 12, f"● {kind}", "start", colour))
    for call in calls:
        shapes.append(
            f'<circle cx="{x(call.times[peer])}" cy="{y(call.ratio(peer))}" r="3" fill="{KINDS[call.kind]}"'
            f' opacity="0.7"><title>{html.escape(call.name)}</title></circle>'
        )
    size = f'width="{left + width + 30}" height="{top + height + 44}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
