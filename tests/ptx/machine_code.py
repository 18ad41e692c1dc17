"""Finds the main loop and faults in nvdisasm's listing of one kernel."""

import re
from collections.abc import Iterable

Graph = dict[int, set[int]]

LABEL = re.compile(r"(\.L_\w+):")
INSTRUCTION = re.compile(r"\s*/\*[0-9a-f]+\*/\s+(.*?)\s*;")
ENDS_BLOCK = re.compile(r"\b(BRA|BRX|CALL|EXIT|RET)\b")
NEVER_FALLS_THROUGH = re.compile(r"BRA `|BRX|EXIT|RET")
TENSOR_PRODUCT = re.compile(r"\b[A-Z]G?MMA\b")
SCALAR_PRODUCT = re.compile(r"\b[FD]FMA\b")
STACK_ACCESS = re.compile(r"\b(STL|LDL)\b")


def basic_blocks(listing: str) -> tuple[list[list[str]], Graph]:
    """The blocks, of which the first is the entry, and each one's successors."""
    blocks: list[list[str]] = [[]]
    labels: dict[str, int] = {}
    for line in listing.splitlines():
        if label := LABEL.match(line):
            labels[label[1]] = len(blocks)
            blocks.append([])
        elif instruction := INSTRUCTION.match(line):
            blocks[-1].append(instruction[1])
            if ENDS_BLOCK.search(instruction[1]):
                blocks.append([])
    successors: Graph = {}
    for at, block in enumerate(blocks):
        last = block[-1] if block else ""
        targets = re.findall(r"\.L_\w+", last) if ENDS_BLOCK.search(last) else []
        successors[at] = {labels[target] for target in targets}
        if at + 1 < len(blocks) and not NEVER_FALLS_THROUGH.match(last):
            successors[at].add(at + 1)
    return blocks, successors


def reached(graph: Graph, starts: Iterable[int], within: set[int]) -> set[int]:
    found: set[int] = set()
    front = set(starts) & within
    while front:
        found |= front
        front = {after for node in front for after in graph[node] if after in within} - found
    return found


def loops(successors: Graph) -> list[set[int]]:
    """The natural loops. Addresses would mislead: ptxas puts a loop's rare paths after the kernel's end."""
    predecessors: Graph = {node: set() for node in successors}
    for node, afters in successors.items():
        for after in afters:
            predecessors[after].add(node)
    live = reached(successors, [0], set(successors))
    found = []
    for head in live:
        if len(predecessors[head]) > 1:
            dominated = live - reached(successors, [0], live - {head})
            if predecessors[head] & dominated:
                found.append(reached(predecessors, [head], dominated))
    return found


def main_loop(listing: str) -> list[str]:
    """Of the innermost loops that multiply, the one that does so most. Empty if there is none."""
    blocks, successors = basic_blocks(listing)
    # Beside tensor cores, scalar products are the epilogue's.
    product = TENSOR_PRODUCT if TENSOR_PRODUCT.search(listing) else SCALAR_PRODUCT
    products = [sum(1 for instruction in block if product.search(instruction)) for block in blocks]
    multiplying = [loop for loop in loops(successors) if any(products[at] for at in loop)]
    innermost = [loop for loop in multiplying if not any(other < loop for other in multiplying)]
    main = max(innermost, key=lambda loop: sum(products[at] for at in loop), default=set())
    return [instruction for at in sorted(main) for instruction in blocks[at]]


def stack_accesses(instructions: list[str]) -> list[str]:
    return [instruction for instruction in instructions if STACK_ACCESS.search(instruction)]


def illegal_copies(listing: str) -> list[str]:
    """A descriptor is a pair of registers, so it starts at an even one."""
    return re.findall(r"LDGSTS[^;]*desc\[UR\d*[13579]\][^;]*", listing)
