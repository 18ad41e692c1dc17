import time

import gblas
import numpy as np
import pytest
from numpy.testing import assert_array_equal

A = np.arange(16, dtype=np.float32).reshape(4, 4)


def test_the_result_has_the_queue_and_allocator_of_the_operands(opencl):
    import pyopencl.tools

    queue = opencl.cl.CommandQueue(opencl.queue.context)
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    a = opencl.arrays.to_device(queue, A, allocator=pool)
    result = gblas.matmul(a.with_queue(None), a)
    assert result.queue == queue and pool.active_blocks == 2
    assert_array_equal(result.get(), A @ A)


def test_events_are_awaited_and_added(opencl):
    cl = opencl.cl
    a, out = opencl.upload(A), opencl.upload(A * 0)
    gblas.matmul(a, a, out=out).finish()
    gate = cl.UserEvent(opencl.queue.context)
    try:
        other = cl.CommandQueue(opencl.queue.context)
        a.add_event(cl.enqueue_copy(other, a.data, 2 * A, wait_for=[gate], is_blocking=False))
        other.flush()
        gblas.matmul(a, a, out=out)
        time.sleep(0.1)
        assert out.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_array_equal(out.get(), 4 * A @ A)


def test_an_overlap_through_a_sub_buffer_is_seen(opencl):
    whole = opencl.upload(A)
    part = opencl.arrays.Array(opencl.queue, A.shape, A.dtype, data=whole.data.get_sub_region(0, A.nbytes))
    assert_array_equal(gblas.matmul(whole, whole, out=part).get(), A @ A)


def test_shared_virtual_memory(opencl):
    import pyopencl.characterize
    import pyopencl.tools

    if not pyopencl.characterize.has_coarse_grain_buffer_svm(opencl.queue.device):
        pytest.skip("the device has no SVM")
    allocator = pyopencl.tools.SVMAllocator(opencl.queue.context, queue=opencl.queue)
    a = opencl.arrays.to_device(opencl.queue, A, allocator=allocator)
    assert_array_equal(gblas.matmul(a[:0:-1], a).get(), A[:0:-1] @ A)
    assert_array_equal(gblas.matmul(a, a, out=a).get(), A @ A)


def comes_true(condition):
    """A driver's thread lets go of a queue some time after its last command."""
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def test_more_queues_than_the_cache_holds(opencl):
    gblas.release_queues()
    queues = [opencl.cl.CommandQueue(opencl.queue.context) for _ in range(50)]
    a = opencl.upload(A)
    unused = queues[0].reference_count
    for queue in queues:
        assert gblas.device_name(a.with_queue(queue)) == queue.device.name.strip()
        queue.finish()
    assert comes_true(lambda: queues[0].reference_count == unused)
    assert queues[-1].reference_count > unused
    gblas.release_queues()
    assert comes_true(lambda: queues[-1].reference_count == unused)


def test_errors(opencl):
    a = opencl.upload(A)
    elsewhere = opencl.arrays.to_device(opencl.cl.CommandQueue(opencl.cl.Context([opencl.queue.device])), A)
    with pytest.raises(ValueError, match="b is in one OpenCL context but a is in another"):
        gblas.matmul(a, elsewhere)
    with pytest.raises(ValueError, match="a has no queue"):
        gblas.matmul(a.with_queue(None), a.with_queue(None))
    with pytest.raises(ValueError, match="not a whole number of elements"):
        gblas.nrm2(opencl.strided(a, (4,), (4,), 2))
    with pytest.raises(ValueError, match="needs 17 elements but its buffer holds 16"):
        gblas.nrm2(opencl.strided(a, (16,), (4,), 4))
