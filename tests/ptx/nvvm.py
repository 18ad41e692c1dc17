"""Compiles OpenCL C to PTX with libNVVM, the optimiser and back end of NVIDIA's driver. Clang only parses."""

import ctypes
import re
import subprocess
from pathlib import Path

BUILTINS = Path(__file__).with_name("builtins.cl")

CLANG_FLAGS = [
    *"-x cl -cl-std=CL1.2 -target nvptx64-nvidia-cuda -cl-no-stdinc -include opencl-c-base.h".split(),
    # LLVM 7 cannot read numbered parameters.
    *"-O3 -Xclang -disable-llvm-passes -fno-discard-value-names -emit-llvm -S".split(),
    # The library's -w would hide a macro that two fragments define, and a pointer of the wrong type.
    *"-Wno-everything -Werror=macro-redefined".split(),
    *"-Werror=incompatible-pointer-types -Werror=int-conversion".split(),
]

# libNVVM reads the IR of LLVM 7. Clang 14 is the last whose pointers have types, and little else differs.
DOWNGRADES = [
    (r" (noundef|immarg|spir_kernel|nofree|nosync|willreturn|mustprogress)\b", ""),
    (r"\b(byval|sret)\([^)]*\)", r"\1"),
    (r"(atomicrmw .*), align \d+", r"\1"),
    (r"\bpoison\b", "undef"),
    (r"\bfneg (\w+) ", r"fsub \1 -0.0, "),
    (r"\bfneg (<2 x (\w+)>) ", r"fsub \1 <\2 -0.0, \2 -0.0>, "),
    (r"(?m)^!llvm\.module\.flags.*", "!nvvmir.version = !{!999999}\n!999999 = !{i32 2, i32 0}"),
]


class CompileError(Exception):
    pass


def run(*command: str | Path, given: str | None = None) -> str:
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise CompileError(done.stdout)
    return done.stdout


def parse(source: Path, macros: list[str]) -> str:
    output = source.with_suffix(".ll")
    run("clang-14", *CLANG_FLAGS, "-include", BUILTINS, *macros, source, "-o", output)
    ir = output.read_text()
    for pattern, replacement in DOWNGRADES:
        ir = re.sub(pattern, replacement, ir)
    output.write_text(ir)  # NVVM's messages give lines of this.
    group_size = re.search(r"(?s)!reqd_work_group_size (!\d+).*\n\1 = !{i32 (\d+)", ir)
    if not group_size:
        return ir
    sizes = f'!"reqntidx", i32 {group_size[2]}, !"reqntidy", i32 1, !"reqntidz", i32 1'
    return ir.replace('!"kernel", i32 1', f'!"kernel", i32 1, {sizes}')


def compile_to_ptx(source: Path, macros: list[str], capability: str, cuda: Path) -> str:
    nvvm = ctypes.CDLL(str(cuda / "lib/libnvvm.so.4"))
    program = ctypes.c_void_p()

    def text_of(name: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvvm, f"nvvmGet{name}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(nvvm, f"nvvmGet{name}")(program, buffer)
        return buffer.value.decode()

    ir = parse(source, macros).encode()
    libdevice = (cuda / "nvvm/libdevice/libdevice.10.bc").read_bytes()
    options = (ctypes.c_char_p * 1)(f"-arch=compute_{capability}".encode())
    nvvm.nvvmCreateProgram(ctypes.byref(program))
    try:
        if (
            nvvm.nvvmAddModuleToProgram(program, ir, ctypes.c_size_t(len(ir)), source.stem.encode())
            or nvvm.nvvmLazyAddModuleToProgram(program, libdevice, ctypes.c_size_t(len(libdevice)), None)
            or nvvm.nvvmCompileProgram(program, len(options), options)
        ):
            raise CompileError(text_of("ProgramLog"))
        return text_of("CompiledResult")
    finally:
        nvvm.nvvmDestroyProgram(ctypes.byref(program))
