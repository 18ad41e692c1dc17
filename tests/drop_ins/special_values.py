#!/usr/bin/env python3
"""Compares libgblas_blas with the reference BLAS on NaN, infinities and signed zeros.

It fails on a departure that the manual does not list for that routine, and on a listed one that never shows.
The arguments are the library, the reference BLAS, docs/accuracy.md, and type letters such as sz.
"""

import collections
import ctypes
import os
import pathlib
import re
import sys
import zlib

try:
    import numpy
except ImportError:
    print("SKIPPED: NumPy is not installed")
    sys.exit()

ORDER = 5
CASES = 240
TYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}
OPTIONS = {"trans": "NTC", "transb": "NTC", "nt": "NT", "nc": "NC", "uplo": "UL", "diag": "NNU", "side": "LR"}
INTEGERS = {"n": ORDER, "k": 2, "1": 1}
CELLS = {"x": ORDER, "y": ORDER, "P": ORDER * (ORDER + 1) // 2, "param": 5} | dict.fromkeys("ABC", ORDER**2)
COEFFICIENTS = ("alpha", "beta", "c", "s")

# The real name, the complex name and the arguments. ? is the type's letter and % its parts' letter. An
# argument that ends in ! is real in every type, and what follows -> is returned.
ROUTINES = """
    ?copy   ?copy   n x 1 y 1
    ?swap   ?swap   n x 1 y 1
    ?scal   ?scal   n alpha x 1
    -       ?%scal  n alpha! x 1
    ?axpy   ?axpy   n alpha x 1 y 1
    ?rot    ?%rot   n x 1 y 1 c! s!
    ?rotm   -       n x 1 y 1 param
    ?rotg   ?rotg   a b cosine! sine
    ?rotmg  -       d1 d2 x1 y1 param
    ?dot    ?dotu   n x 1 y 1 ->scalar
    -       ?dotc   n x 1 y 1 ->scalar
    dsdot   -       n x 1 y 1 ->double
    sdsdot  -       n alpha x 1 y 1 ->real
    ?nrm2   %?nrm2  n x 1 ->real
    ?asum   %?asum  n x 1 ->real
    i?amax  i?amax  n x 1 ->index
    ?gemv   ?gemv   trans n n alpha A n x 1 beta y 1
    ?gbmv   ?gbmv   trans n n k k alpha A n x 1 beta y 1
    ?symv   ?hemv   uplo n alpha A n x 1 beta y 1
    ?sbmv   ?hbmv   uplo n k alpha A n x 1 beta y 1
    ?spmv   ?hpmv   uplo n alpha P x 1 beta y 1
    ?trmv   ?trmv   uplo trans diag n A n x 1
    ?tbmv   ?tbmv   uplo trans diag n k A n x 1
    ?tpmv   ?tpmv   uplo trans diag n P x 1
    ?trsv   ?trsv   uplo trans diag n A n x 1
    ?tbsv   ?tbsv   uplo trans diag n k A n x 1
    ?tpsv   ?tpsv   uplo trans diag n P x 1
    ?ger    ?geru   n n alpha x 1 y 1 A n
    -       ?gerc   n n alpha x 1 y 1 A n
    ?syr    ?her    uplo n alpha! x 1 A n
    ?spr    ?hpr    uplo n alpha! x 1 P
    ?syr2   ?her2   uplo n alpha x 1 y 1 A n
    ?spr2   ?hpr2   uplo n alpha x 1 y 1 P
    ?gemm   ?gemm   trans transb n n n alpha A n B n beta C n
    ?symm   ?symm   side uplo n n alpha A n B n beta C n
    -       ?hemm   side uplo n n alpha A n B n beta C n
    ?syrk   ?syrk   uplo nt n n alpha A n beta C n
    -       ?herk   uplo nc n n alpha! A n beta! C n
    ?syr2k  ?syr2k  uplo nt n n alpha A n B n beta C n
    -       ?her2k  uplo nc n n alpha A n B n beta! C n
    ?trmm   ?trmm   side uplo trans diag n n alpha A n B n
    ?trsm   ?trsm   side uplo trans diag n n alpha A n B n
"""


class Case:
    """One call's arguments: ordinary numbers, perhaps with many zeros, and up to two NaN or Inf."""

    def __init__(self, words, kind, random):
        self.random = random
        self.has_zeros = random.random() < 0.5
        self.values = {}
        self.names = [word.rstrip("!") for word in words]
        for name, word in zip(self.names, words, strict=True):
            if name in OPTIONS:
                self.values[name] = numpy.array([random.choice(list(OPTIONS[name]))], "S1")
            elif name in INTEGERS:
                self.values[name] = numpy.array([INTEGERS[name]], "int32")
            else:
                self.values[name] = self.numbers(name, numpy.finfo(kind).dtype if word != name else kind)
        self.numeric = [name for name, value in self.values.items() if value.dtype.kind in "fc"]
        # Without zeros there is only one, so that no zero from 1 / Inf meets another.
        for _ in range(random.integers(3) if self.has_zeros else 1):
            self.spoil(random.choice(self.numeric))
        if "param" in self.values:
            self.values["param"][0] = random.integers(-2, 2)

    def numbers(self, name, kind):
        value = numpy.zeros(CELLS.get(name, 1), kind)
        parts = parts_of(value)
        signs = self.random.choice([-1, 1], parts.shape)
        parts[:] = signs * self.random.uniform(1, 2, parts.shape)
        if self.has_zeros:
            parts[self.random.random(parts.shape) < 0.1] *= 0
            parts[self.random.random(value.size) < 0.35] *= 0
        if name in COEFFICIENTS and self.random.random() < 0.4:
            value[0] = self.random.choice([1, -1])
        return value

    def spoil(self, name):
        cell = self.random.choice(len(self.values[name]))
        parts = parts_of(self.values[name])[cell]
        # The reference's rotmg never returns from an infinite weight.
        choices = [numpy.nan] if name in ("d1", "d2") else [numpy.nan, numpy.inf, -numpy.inf]
        if numpy.isfinite(parts).all():
            parts[self.random.integers(parts.size)] = self.random.choice(choices)

    def results(self, function, returns):
        """All that the call may have changed, and what it returned."""
        values = {name: value.copy() for name, value in self.values.items()}
        lengths = [ctypes.c_size_t(1) for name in self.names if name in OPTIONS]
        function.restype = returns
        returned = function(*(ctypes.c_void_p(values[name].ctypes.data) for name in self.names), *lengths)
        if isinstance(returned, ctypes.Structure):
            returned = complex(returned.real, returned.imag)
        return [values[name] for name in self.numeric] + ([numpy.array([returned + 0j])] if returns else [])


def parts_of(value):
    return value.view(value.real.dtype).reshape(value.size, -1)


def return_type(word, kind):
    real = numpy.ctypeslib.as_ctypes_type(numpy.finfo(kind).dtype)
    pair = type("Pair", (ctypes.Structure,), {"_fields_": [("real", real), ("imag", real)]})
    scalar = pair if kind.kind == "c" else real
    return {"real": real, "scalar": scalar, "double": ctypes.c_double, "index": ctypes.c_int}.get(word)


def differences(ours, theirs, tolerance):
    """The pairs of elements that differ by more than rounding."""
    for found, expected in zip(ours, theirs, strict=True):
        a, b = parts_of(found), parts_of(expected)
        allowed = tolerance * abs(b[numpy.isfinite(b)]).max(initial=1)
        is_near = numpy.where(
            (a == 0) & (b == 0), numpy.signbit(a) == numpy.signbit(b), abs(a - b) <= allowed
        )
        is_same = is_near | (numpy.isinf(a) & (a == b)) | (numpy.isnan(a) & numpy.isnan(b))
        for index in numpy.flatnonzero(~is_same.all(axis=1)):
            yield found[index], expected[index], allowed


def explanations(case, found, expected, allowed):
    """The departures that could account for a difference, by their names in the manual."""
    if abs(found - expected) <= allowed:
        yield "Sign of zero"
    if not numpy.isfinite(found) and not numpy.isfinite(expected):
        if numpy.iscomplexobj(found):
            yield "Complex infinity"
        if numpy.isinf(case.values.get("alpha", 0)):
            yield "Infinite alpha"
    # The reference tests for zeros only in its loops over columns.
    is_by_columns = case.values.get("side") == b"R" or any(
        case.values.get(name) == b"N" for name in ("trans", "nt", "nc")
    )
    if numpy.isnan(found) and case.has_zeros and is_by_columns:
        yield "Skipped zeros"
    if numpy.isnan(case.values.get("x", 0)).any():
        yield "First NaN"


def listed_departures(manual):
    """For each row of the manual's table, the routines and the groups of them that it names."""
    section = pathlib.Path(manual).read_text(encoding="utf-8").split("## Special values")[1].split("\n## ")[0]
    rows = [line.split("|") for line in section.splitlines() if line.startswith("| ")]
    return {row[1].strip(): set(row[2].replace("`", "").strip().split(", ")) for row in rows[1:]}


def routines_of(letter):
    """Each routine's symbol, the ways in which the manual may name it, and its arguments."""
    is_complex = letter in "cz"
    for line in ROUTINES.strip().splitlines():
        real_name, complex_name, *words = line.split()
        pattern = complex_name if is_complex else real_name
        if pattern == "-" or ("?" not in pattern and letter != "s"):
            continue
        level = 3 if {"B", "C"} & set(words) else 2 if {"A", "P"} & set(words) else 1
        names = {re.sub("[?%]", "", pattern), f"level {level}"}
        if is_complex:
            names |= {f"complex {name}" for name in names}
        yield pattern.replace("?", letter).replace("%", "s" if letter == "c" else "d") + "_", names, words


def compare(libraries, symbol, words, kind, excuses):
    """Counts the differences by the departure that explains them. Those that none does count under None."""
    returns = return_type(words.pop()[2:], kind) if words[-1].startswith("->") else None
    random = numpy.random.default_rng(zlib.crc32(symbol.encode()))
    counts = collections.Counter()
    for _ in range(CASES):
        case = Case(words, kind, random)
        ours, theirs = (case.results(library[symbol], returns) for library in libraries)
        for found, expected, allowed in differences(ours, theirs, 1000 * numpy.finfo(kind).eps):
            reason = next(
                (name for name in explanations(case, found, expected, allowed) if name in excuses), None
            )
            counts[reason] += 1
            if reason is None and counts[reason] == 1:
                print(f"{symbol} gives {found} where the reference gives {expected}, for {case.values}")
    return counts


def main(library, reference, manual, letters):
    if not os.path.exists(reference):
        print("SKIPPED: the reference BLAS is not installed")
        return
    os.environ["GBLAS_OFFLOAD"] = "always"
    libraries = ctypes.CDLL(library), ctypes.CDLL(reference)
    numpy.seterr(all="ignore")
    listed = listed_departures(manual)
    total = collections.Counter()
    for letter in letters:
        for symbol, names, words in routines_of(letter):
            excuses = {departure for departure, routines in listed.items() if routines & names}
            counts = compare(libraries, symbol, words, numpy.dtype(TYPES[letter]), excuses)
            print(symbol, dict(counts), flush=True)
            total += counts
    if None in total:
        sys.exit(f"{total[None]} differences are not in the manual")
    if listed.keys() - total.keys():
        sys.exit(f"these departures never showed: {listed.keys() - total.keys()}")


main(*sys.argv[1:])
