"""Calls any routine of a BLAS through ctypes, in Fortran's or in C's convention, on seeded small integers."""

import array
import ctypes
import random
import zlib

# A routine's arguments, a letter each. O is the layout, which only C has; T, U, D and S are the other
# options. n is the size or a leading dimension, w a band's width, and i an increment. a is a coefficient, r a
# real one, v an array and p rotm's parameters. = is a result that Fortran returns and C takes by address.
SHARED = {
    "copy": "nvivi",
    "swap": "nvivi",
    "scal": "navi",
    "axpy": "navivi",
    "axpby": "naviavi",
    "rotg": "vvvv",
    "gemv": "OTnnavnviavi",
    "gbmv": "OTnnwwavnviavi",
    "trmv": "OUTDnvnvi",
    "tbmv": "OUTDnwvnvi",
    "tpmv": "OUTDnvvi",
    "trsv": "OUTDnvnvi",
    "tbsv": "OUTDnwvnvi",
    "tpsv": "OUTDnvvi",
    "gemm": "OTTnnnavnvnavn",
    "gemmtr": "OUTTnnavnvnavn",
    "symm": "OSUnnavnvnavn",
    "syrk": "OUTnnavnavn",
    "syr2k": "OUTnnavnvnavn",
    "trmm": "OSUTDnnavnvn",
    "trsm": "OSUTDnnavnvn",
}
PAIRED = {
    ("symv", "hemv"): "OUnavnviavi",
    ("sbmv", "hbmv"): "OUnwavnviavi",
    ("spmv", "hpmv"): "OUnavviavi",
    ("ger", "geru"): "Onnavivivn",
    ("syr", "her"): "OUnrvivn",
    ("spr", "hpr"): "OUnrviv",
    ("syr2", "her2"): "OUnavivivn",
    ("spr2", "hpr2"): "OUnaviviv",
}
REAL = {"rot": "nvivirr", "rotm": "nvivip", "rotmg": "vvvrv", "dot": "nvivi", "nrm2": "nvi", "asum": "nvi"}
COMPLEX = {
    "dotu": "nvivi=",
    "dotc": "nvivi=",
    "gerc": "Onnavivivn",
    "hemm": "OSUnnavnvnavn",
    "herk": "OUTnnrvnrvn",
    "her2k": "OUTnnavnvnrvn",
}
OPTIONS = {"O": (101, None), "T": (111, b"N"), "U": (121, b"U"), "D": (131, b"N"), "S": (141, b"L")}


def routines(letter):
    """The arguments of each routine of one element type, by name."""
    is_complex = letter in "cz"
    table = SHARED | {names[is_complex]: arguments for names, arguments in PAIRED.items()}
    named = {
        letter + name: arguments for name, arguments in (table | (COMPLEX if is_complex else REAL)).items()
    }
    if is_complex:
        real = "s" if letter == "c" else "d"
        named |= {f"{real}{letter}nrm2": "nvi", f"{real}{letter}asum": "nvi"}
        named |= {f"{letter}{real}scal": "nrvi", f"{letter}{real}rot": "nvivirr"}
    return named | {f"i{letter}amax": "nvi"}


class Call:
    """Each pointer lies `shift` bytes after a multiple of 64. Each option has its first choice."""

    def __init__(self, letter, name, in_c, size, shift=0):
        self.real = ctypes.c_float if letter in "sc" else ctypes.c_double
        self.parts = 2 if letter in "cz" else 1
        self.name, self.in_c, self.size, self.shift = name, in_c, size, shift
        self.engine = random.Random(zlib.crc32(name.encode()))
        self.memory = []
        self.arrays = []
        self.kinds = routines(letter)[name]
        self.arguments = []
        for kind in self.kinds.strip("" if in_c else "O="):
            if kind in OPTIONS:
                self.arguments.append(OPTIONS[kind][0 if in_c else 1])
            elif kind in "nwi":
                self.arguments.append(self.scalar(ctypes.c_int, {"n": size, "w": 1, "i": 1}[kind]))
            elif kind == "r" or (kind == "a" and self.parts == 1):
                self.arguments.append(self.scalar(self.real, self.engine.choice((2, -3))))
            else:
                self.arguments.append(self.numbers(kind))

    def place(self, kind, values):
        room = ctypes.create_string_buffer(len(values) * ctypes.sizeof(kind) + 128)
        cells = (kind * len(values)).from_buffer(room, -ctypes.addressof(room) % 64 + self.shift)
        cells[:] = values
        self.memory.append(room)
        return cells

    def scalar(self, kind, value):
        return kind(value) if self.in_c else self.place(kind, [value])

    def numbers(self, kind):
        # Powers of two keep the solves exact.
        count = self.parts * (self.size * max(self.size, 5) if kind == "v" else 1)
        values = [-1, 2, 1, 3, 4] if kind == "p" else self.engine.choices((1, 2, -1, 4), k=count)
        self.arrays.append(self.place(self.real, values))
        return self.arrays[-1]

    def result_type(self):
        if self.name.startswith("i"):
            return ctypes.c_int
        if self.kinds.endswith("=") and not self.in_c:
            fields = [("real", self.real), ("imaginary", self.real)]
            return type("Pair", (ctypes.Structure,), {"_fields_": fields})
        return self.real if self.name.endswith(("dot", "nrm2", "asum")) else None

    def contents(self):
        return [array.array(self.real._type_, bytes(cells)).tolist() for cells in self.arrays]

    def run(self, library):
        """What the routine returns, and what its arrays then hold."""
        suffix = "_sub" if self.kinds.endswith("=") else ""
        routine = library[f"cblas_{self.name}{suffix}" if self.in_c else f"{self.name}_"]
        routine.restype = self.result_type()
        lengths = [ctypes.c_size_t(1) for argument in self.arguments if isinstance(argument, bytes)]
        returned = routine(*self.arguments, *lengths)
        if isinstance(returned, ctypes.Structure):
            returned = [returned.real, returned.imaginary]
        return returned, self.contents()

    def run_as_subroutine(self, library):
        """Likewise, through a Fortran function's *sub_ form."""
        result = self.place(self.real if self.name[0] != "i" else ctypes.c_int, [0, 0])
        library[f"{self.name}sub_"](*self.arguments, result)
        return list(result) if self.kinds.endswith("=") else result[0], self.contents()
