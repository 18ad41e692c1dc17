"""The BLAS drop-in's gemmtr, axpby and *sub_ wrappers: on the device, and beside a BLAS that lacks them."""

import ctypes
import itertools
import math
import random

from blas_calls import Call, routines
from scenarios import DROP_IN, REFERENCE, call_counts, reference_blas, run, start

ENGINE = random.Random(1)


class Arguments:
    """Python's numbers as one element type's arguments, in one convention."""

    def __init__(self, letter, in_c):
        self.letter, self.in_c, self.is_complex = letter, in_c, letter in "cz"
        self.real = ctypes.c_float if letter in "sc" else ctypes.c_double

    def numbers(self, count):
        return [ENGINE.randint(1, 5) + ENGINE.randint(-3, 3) * 1j * self.is_complex for _ in range(count)]

    def cells(self, values):
        parts = [part for value in values for part in (value.real, value.imag)[: 1 + self.is_complex]]
        return (self.real * len(parts))(*parts)

    def scalar(self, value):
        return self.real(value.real) if self.in_c and not self.is_complex else self.cells([value])

    def integer(self, value):
        return value if self.in_c else ctypes.byref(ctypes.c_int(value))

    def option(self, first, letters, choice):
        return first + letters.index(choice) if self.in_c else choice.encode()

    def call(self, name, *arguments):
        ctypes.CDLL(DROP_IN)[f"cblas_{self.letter}{name}" if self.in_c else f"{self.letter}{name}_"](
            *arguments
        )

    def check(self, found, expected, case):
        assert list(found) == list(self.cells(expected)), (self.letter, self.in_c, case)


def hidden_unless(coefficient, values):
    return values if coefficient != 0 else [complex(math.nan, math.nan)] * len(values)


def check_axpby(to):
    n = 4
    for case in itertools.product((0, *to.numbers(1)), (0, 1, *to.numbers(1)), ((1, 1), (-2, 3), (0, -1))):
        alpha, beta, (x_step, y_step) = case
        x, y = to.numbers(12), to.numbers(12)
        given, expected = list(y), list(y)
        for index in range(n):
            at_x, at_y = ((index if step >= 0 else index + 1 - n) * step for step in (x_step, y_step))
            expected[at_y] = alpha * x[at_x] + beta * y[at_y]
            given[at_y] = hidden_unless(beta, y)[at_y]
        found = to.cells(given)
        first = (to.scalar(alpha), to.cells(hidden_unless(alpha, x)), to.integer(x_step))
        to.call("axpby", to.integer(n), *first, to.scalar(beta), found, to.integer(y_step))
        to.check(found, expected, case)


def check_gemmtr(to, order, triangle, operations, alpha, beta):
    n, k, ld = 5, 3, 7
    a, b, c = (to.numbers(ld * ld) for _ in range(3))

    def at(row, col):
        return row + ld * col if order == "C" else ld * row + col

    def element(cells, operation, row, col):
        value = cells[at(row, col) if operation == "N" else at(col, row)]
        return value.conjugate() if operation == "C" else value

    given, expected = list(c), list(c)
    for i, j in itertools.product(range(n), repeat=2):
        if i >= j if triangle == "L" else i <= j:
            total = sum(element(a, operations[0], i, p) * element(b, operations[1], p, j) for p in range(k))
            expected[at(i, j)] = alpha * total + beta * c[at(i, j)]
            given[at(i, j)] = hidden_unless(beta, c)[at(i, j)]
    found = to.cells(given)
    options = [to.option(101, "RC", order)] if to.in_c else []
    options += [to.option(121, "UL", triangle), *(to.option(111, "NTC", choice) for choice in operations)]
    factors = [part for cells in (a, b) for part in (to.cells(hidden_unless(alpha, cells)), to.integer(ld))]
    sizes = (to.integer(n), to.integer(k))
    to.call("gemmtr", *options, *sizes, to.scalar(alpha), *factors, to.scalar(beta), found, to.integer(ld))
    to.check(found, expected, (order, triangle, operations, alpha, beta))


def products(letters):
    for letter, (in_c, order) in itertools.product(letters, ((False, "C"), (True, "C"), (True, "R"))):
        to = Arguments(letter, in_c)
        check_axpby(to)
        for triangle, operations in itertools.product("UL", itertools.product("NTC", repeat=2)):
            check_gemmtr(to, order, triangle, operations, *to.numbers(2))
        for alpha, beta in ((0, 2), (2, 0), (0, 0), (0, 1)):
            check_gemmtr(to, order, "L", "NN", alpha, beta)


def subroutines():
    ours, reference = ctypes.CDLL(DROP_IN), reference_blas()
    for letter in "sdcz":
        for name in routines(letter):
            if name.endswith(("dot", "dotu", "dotc", "nrm2", "asum", "amax")):
                found, expected = (
                    Call(letter, name, False, 5).run_as_subroutine(blas) for blas in (ours, reference)
                )
                assert found == expected, name
    floats, doubles, one = (
        (ctypes.c_float * 2)(3, -4),
        (ctypes.c_double * 2)(3, -4),
        ctypes.byref(ctypes.c_int(1)),
    )
    for name, arguments, kind, expected in (
        ("dsdotsub_", (one, floats, one, floats, one), ctypes.c_double, 9),
        ("sdsdotsub_", (one, floats, floats, one, floats, one), ctypes.c_float, 12),
        ("scabs1sub_", (floats,), ctypes.c_float, 7),
        ("dcabs1sub_", (doubles,), ctypes.c_double, 7),
    ):
        result = kind()
        ours[name](*arguments, ctypes.byref(result))
        assert result.value == expected, name


def main():
    assert call_counts(run(products, "sz", GBLAS_OFFLOAD="always", GBLAS_HOST_BLAS="off"))[1] == 0
    assert call_counts(run(products, "sdcz", GBLAS_HOST_BLAS=REFERENCE))[0] == 0
    # With no device and nothing behind it, the drop-in loads the system's BLAS.
    assert call_counts(run(products, "d", GBLAS_OFFLOAD="always", GBLAS_DEVICE="abacus"))[0] == 0
    run(subroutines, GBLAS_HOST_BLAS=REFERENCE)


start(main, globals())
