"""Threads, forks, the exit, and the package itself."""

import importlib.metadata
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gblas
import numpy as np
import pytest
from libraries import integers
from numpy.testing import assert_array_equal

ROOT = Path(__file__).parents[2]


def run_python(*arguments, **variables):
    command = [sys.executable, *arguments]
    place = {"cwd": Path(__file__).parent, "env": os.environ | variables}
    done = subprocess.run(command, **place, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done


def run_script(body, **variables):
    return run_python("-c", f"import gblas, numpy\na = numpy.ones((300, 300), 'f')\n{body}", **variables)


def test_threads_share_a_queue(library):
    def work(seed):
        a, b = integers(np.random.default_rng(seed), (2, 20, 40))[..., ::2]
        assert_array_equal(library.get(gblas.matmul(library.put(a), library.put(b))), a @ b)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(200)))


def test_the_gil_is_free_while_a_call_waits(opencl):
    """Only another thread can open the gate, while a third waits for the queue."""
    script = """
import threading, pyopencl as cl
from libraries import PyOpenCL
x = PyOpenCL().upload(numpy.ones(4, 'f'))
gblas.dot(x, x)
gate = cl.UserEvent(x.context)
x.add_event(gate)
threading.Timer(0.1, lambda: print(gblas.dot(x, x))).start()
threading.Timer(0.3, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
print(gblas.dot(x, x))"""
    assert run_script(script).stdout.count("4.0") == 2


def test_the_exit_is_quiet_with_daemon_threads_at_work():
    script = """
import threading, time
kept = gblas.transposed(gblas.matmul(a, a))
def work():
    while True:
        gblas.matmul(a, a)
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)"""
    assert run_script(script).stderr == ""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_gets_an_error_and_not_a_hang():
    script = """
import os
gblas.device_name()
if os.fork() == 0:
    try:
        gblas.matmul(a, a)
    except gblas.Error as error:
        print(error, flush=True)
    os._exit(0)
os.wait()"""
    assert "'spawn'" in run_script(script).stdout


def test_importing_needs_no_device_and_using_says_so(tmp_path):
    script = "try: gblas.matmul(a, a)\nexcept gblas.Error as error: print(error)"
    hidden = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": "", "GBLAS_DEVICE": ""}
    assert "OpenCL" in run_script(script, **hidden).stdout


def test_the_package_is_documented_and_typed():
    assert gblas.__version__ == importlib.metadata.version("gblas")
    folder = Path(gblas.__file__).parent
    assert (folder / "py.typed").exists()
    for module, stub in (gblas, "__init__.pyi"), (gblas.sparse, "sparse.pyi"):
        for name, member in vars(module).items():
            if callable(member) and not name.startswith("_"):
                assert re.search(rf"^(def|class) {name}\b", (folder / stub).read_text(), re.MULTILINE)
                assert member.__doc__.strip().endswith("."), name


def test_every_routine_of_levels_1_to_3_is_there():
    headers = (ROOT / "include/gblas/routines").glob("level*/*.hpp")
    names = {name for path in headers for name in re.findall(r"(\w+)\(queue& q", path.read_text())}
    public = {name for name in names if "_" not in name}
    assert len(public) > 50 and public <= set(vars(gblas))


def test_the_first_example_of_the_manual():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    assert run_python("-c", example).stdout.strip().endswith("[14. 20.]]")


def test_pytorchs_other_allocators(torch_cuda):
    """The first maps one tensor in many pieces, and the second takes it from a pool of the driver."""
    script = """
import torch
tall = torch.ones(1 << 18, 64, device='cuda')
print(gblas.matmul(tall, tall[:64]).min().item())
step = torch.cuda.CUDAGraph()
with torch.cuda.graph(step):
    result = gblas.matmul(tall[:64] + 1, tall[:64])
step.replay()
print(result.min().item())"""
    for setting in "expandable_segments:True", "backend:cudaMallocAsync":
        assert run_script(script, PYTORCH_CUDA_ALLOC_CONF=setting).stdout == "64.0\n128.0\n"
