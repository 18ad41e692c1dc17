#!/usr/bin/env python3
"""Runs the test programs that Debian packages on a drop-in library, and reads their reports.

They exit with 0 when they fail. The first argument names a function below, and the rest are its paths.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# What each of CLBlast 1.5.3's programs passes with CLBlast itself, on a device with double and without half.
CLBLAST_PASSES = Path(__file__).with_name("clblast_passes.txt")


def run(command, settings, **more):
    done = subprocess.run(
        command,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **more,
    )
    require(done.returncode == 0, f"it exited with {done.returncode}", done.stdout)
    return done.stdout


def require(holds, complaint, report=""):
    if not holds:
        sys.exit(f"{report[-6000:]}\nFAILED: {complaint}")


def netlib(libraries, program):
    is_c = "cblat" in program.name
    level = int(re.search(r"\d", program.name)[0])
    letter = program.name[1] if is_c else program.name[-1]
    script = ""
    if level > 1:
        script = program.with_name(f"{letter}in{level}" if is_c else f"{letter}blat{level}.in").read_text()
    if is_c:
        # They expect the positions that Netlib's own wrappers report for a row-major call.
        script = re.sub(r"^T( +LOGICAL FLAG, T TO TEST ERROR EXITS)", r"F\1", script, flags=re.MULTILINE)
    settings = {"LD_LIBRARY_PATH": str(libraries / "gblas_blas"), "GBLAS_OFFLOAD": "always"}
    # Otherwise the system's BLAS would pass a call on which the device fails.
    settings["GBLAS_HOST_BLAS"] = "off"
    loaded = run(["ldd", program], settings)
    require(
        "gblas_blas/libblas.so.3" in loaded and "openblas" not in loaded, "another BLAS is loaded", loaded
    )
    with tempfile.TemporaryDirectory() as folder:
        report = run([program], settings, input=script, cwd=folder)
        report += "".join(path.read_text() for path in Path(folder).glob("*.out"))
    require(not re.search(r"FAIL|FATAL|SUSPECT|ABANDONED|\*\*\*\*", report), "it reports a fault", report)
    if level == 1:
        routines, passes = report.count("Test of subprogram"), report.count("----- PASS -----")
    else:
        routines = len(re.findall(r"^\w+ +T PUT F FOR NO TEST", script, flags=re.MULTILINE))
        # Each has two verdicts: on both layouts in C, and in Fortran on its results and its error exits.
        passes = report.count("PASSED THE") / 2
    require(0 < routines == passes, f"{passes} of {routines} routines passed", report)
    print(f"{program.name}: {routines} routines passed")


def clblast(libraries, program):
    report = run([program], {"LD_PRELOAD": str(libraries / "libgblas_clblast.so")})
    passed, failed = (
        sum(map(int, re.findall(rf"(\d+) test\(s\) {how}", report))) for how in ("passed", "failed")
    )
    known = dict(line.split() for line in CLBLAST_PASSES.read_text().splitlines())
    least = int(known[program.name.removeprefix("clblast_test_")])
    require(failed == 0 and passed >= least, f"{failed} failed, and {passed} of {least} passed", report)
    device = re.search(r"Running on OpenCL device '(.*)'", report)[1]
    print(f"{program.name}: {passed} passed on {device}")


def exported(library):
    return {line.split()[-1] for line in run(["nm", "-D", "--defined-only", library], {}).splitlines()}


def blas_symbols(libraries, original):
    wanted = exported(original)
    require(len(wanted) > 300, "the reference BLAS was misread")
    missing = wanted - exported(libraries / "libgblas_blas.so")
    require(not missing, f"missing: {sorted(missing)}")
    print(f"{len(wanted)} symbols")


def symbols(libraries, includes, original):
    """A symbol that the drop-in lacks would silently go to CLBlast."""
    in_c = set(re.findall(r"PUBLIC_API (CLBlast\w+)\(", (includes / "clblast_c.h").read_text()))
    names = set(re.findall(r"StatusCode (?:PUBLIC_API )?(\w+)\(", (includes / "clblast.h").read_text()))
    prefixes = tuple(f"_ZN7clblast{len(name)}{name}" for name in names)
    in_cpp = {symbol for symbol in exported(original) if symbol.startswith(prefixes)}
    require(len(in_c) > 200 and len(in_cpp) > 200, "the headers were misread")
    missing = (in_c | in_cpp) - exported(libraries / "libgblas_clblast.so")
    require(not missing, f"missing: {sorted(missing)}")
    print(f"{len(in_c)} C and {len(in_cpp)} C++ symbols")


if __name__ == "__main__":
    paths = [Path(argument).absolute() for argument in sys.argv[2:]]
    if not all(path.exists() for path in paths):
        print(f"SKIPPED: not all of {sys.argv[2:]} are installed")
    else:
        suites = {"netlib": netlib, "clblast": clblast, "symbols": symbols, "blas_symbols": blas_symbols}
        suites[sys.argv[1]](*paths)
