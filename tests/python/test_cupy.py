import gblas
import numpy as np
import pytest
from libraries import integers
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("options", [{"non_blocking": True}, {"ptds": True}])
def test_the_current_stream_is_used_and_not_awaited(cupy, options):
    body = "for (long long end = clock64() + 500000000; clock64() < end;);"
    spin = cupy.RawKernel(f'extern "C" __global__ void spin() {{ {body} }}', "spin")
    a, b = integers(np.random.default_rng(13), (2, 64, 64))
    with cupy.cuda.Stream(**options) as stream:
        on_a, on_b = cupy.asarray(a), cupy.asarray(b)
        gblas.matmul(on_a, on_b)
        on_a *= 2
        spin((1,), (1,), ())
        on_a *= 2
        result = gblas.matmul(on_a, on_b)
        assert not stream.done
        assert_array_equal(result.get(), 4 * a @ b)


def test_managed_memory(cupy):
    a = integers(np.random.default_rng(14), (9, 9))
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        managed = cupy.asarray(a)
    assert_array_equal(gblas.matmul(managed, cupy.asarray(a)).get(), a @ a)
