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

BY_RESIDUES = {"GBLAS_MATH": "always_split", "GBLAS_LOG": "1"}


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


def on_device_alone(libraries, program, more_settings, script):
    """Returns what the program reports, on its output and in its files."""
    settings = {"GBLAS_OFFLOAD": "always"} | more_settings
    settings["LD_LIBRARY_PATH"] = f"{libraries / 'gblas_blas'}:{program.parent}"
    # Otherwise the system's BLAS would pass a call on which the device fails.
    settings["GBLAS_HOST_BLAS"] = "off"
    loaded = run(["ldd", program], settings)
    require(
        "gblas_blas/libblas.so.3" in loaded and "openblas" not in loaded, "another BLAS is loaded", loaded
    )
    with tempfile.TemporaryDirectory() as folder:
        report = run([program], settings, input=script, cwd=folder)
        report += "".join(path.read_text() for path in Path(folder).glob("*.out"))
    if more_settings is BY_RESIDUES:
        require(": residues of at most" in report, "no product took residues", report)
        report = re.sub(r"gblas: .*\n", "", report)
    return report


def netlib(libraries, program, by_residues=False):
    is_c = "cblat" in program.name
    level = int(re.search(r"\d", program.name)[0])
    letter = program.name[1] if is_c else program.name[-1]
    script = ""
    if level > 1:
        script = program.with_name(f"{letter}in{level}" if is_c else f"{letter}blat{level}.in").read_text()
    if is_c:
        # They expect the positions that Netlib's own wrappers report for a row-major call.
        script = re.sub(r"^T( +LOGICAL FLAG, T TO TEST ERROR EXITS)", r"F\1", script, flags=re.MULTILINE)
    if by_residues:
        # Each call takes seven launches. The largest size has trmm and trsm multiply between their blocks.
        script = re.sub(
            r"^\d+( +NUMBER OF VALUES OF N\n)[\d ]+", r"3\g<1>1 5 65 ", script, flags=re.MULTILINE
        )
    report = on_device_alone(libraries, program, BY_RESIDUES if by_residues else {}, script)
    require(not re.search(r"FAIL|FATAL|SUSPECT|ABANDONED|\*\*\*\*", report), "it reports a fault", report)
    if level == 1:
        routines, passes = report.count("Test of subprogram"), report.count("----- PASS -----")
    else:
        routines = len(re.findall(r"^\w+ +T PUT F FOR NO TEST", script, flags=re.MULTILINE))
        # Each has two verdicts: on both layouts in C, and in Fortran on its results and its error exits.
        passes = report.count("PASSED THE") / 2
    require(0 < routines == passes, f"{passes} of {routines} routines passed", report)
    print(f"{program.name}: {routines} routines passed")


def netlib_by_residues(libraries, program):
    netlib(libraries, program, by_residues=True)


def lapack_paths(program):
    """General, definite, indefinite and least-squares systems and QR, each with all its kinds of matrix."""
    letter = program.name[-1].upper()
    paths = ("GE 11", "PO 9", "HE 10" if letter in "CZ" else "SY 10", "QR 8", "LS 6")
    return [letter + path for path in paths]


def lapack_script(paths, sizes, has_error_exits):
    def counted(values):
        return [str(len(values)), " ".join(map(str, values))]

    # A title; M, N and right-hand sides; block sizes and crossovers; ranks; the threshold; what to test.
    lines = ["gblas", *counted(sizes), *counted(sizes), *counted([3]), *counted([6]), "0", *counted([50])]
    return "\n".join([*lines, "30.0", "T", "T", "T" if has_error_exits else "F", *paths, ""])


def lapack_tests_passed(report, paths):
    require(not re.search(r"failed|\*\*\*", report), "it reports a fault", report)
    for path in paths:
        require(
            re.search(rf"{path[:3]} \w+ +passed the threshold", report), f"{path[:3]} did not pass", report
        )
    return sum(map(int, re.findall(r"([0-9]+) tests run", report)))


def lapack_by_residues(libraries, program):
    """The reference LAPACK on the BLAS drop-in."""
    paths = lapack_paths(program)
    report = on_device_alone(libraries, program, BY_RESIDUES, lapack_script(paths, [20], False))
    print(f"{program.name}: {lapack_tests_passed(report, paths)} tests passed")


def lapack(libraries, program, reference_blas):
    """The LAPACK drop-in before the reference LAPACK. Each path runs alone, to count its calls."""
    settings = {
        "LD_PRELOAD": str(libraries / "libgblas_lapack.so"),
        "LD_LIBRARY_PATH": f"{program.parent}:{reference_blas}",
        "GBLAS_OFFLOAD": "always",
        "GBLAS_HOST_LAPACK": "off",
        "GBLAS_LOG": "1",
    }
    for path in lapack_paths(program):
        if path[1:3] in ("SY", "HE"):
            continue
        report = run([program], settings, input=lapack_script([path], [0, 1, 2, 3, 10, 70], True))
        counts = re.search(r"LAPACK calls: (\d+) on the device, (\d+) forwarded", report)
        report = re.sub(r"gblas: .*\n", "", report)
        passed = lapack_tests_passed(report, [path])
        # GE and PO have drivers beside their routines.
        verdicts = 2 if path[1:3] in ("GE", "PO") else 1
        for verdict in ("passed the threshold", "passed the tests of the error exits"):
            require(report.count(verdict) == verdicts, f"not all {verdict}", report)
        require(counts and int(counts[1]) > 100 and int(counts[2]) == 0, f"the calls went astray: {counts}")
        print(f"{path[:3]}: {passed} tests passed, with {counts[1]} calls on the device")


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
        suites = (netlib, netlib_by_residues, lapack, lapack_by_residues, clblast, symbols, blas_symbols)
        {suite.__name__: suite for suite in suites}[sys.argv[1]](*paths)
