import pytest
from libraries import LIBRARIES

# A test is skipped if its fixture's package or device is missing.


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]()


@pytest.fixture(params=["pyopencl", "torch_cuda", "cupy"])
def device_library(request):
    return LIBRARIES[request.param]()


@pytest.fixture
def opencl():
    return LIBRARIES["pyopencl"]()


@pytest.fixture(params=["torch_cpu", "torch_cuda"])
def torch_library(request):
    return LIBRARIES[request.param]()


@pytest.fixture
def torch_cuda():
    return LIBRARIES["torch_cuda"]()


@pytest.fixture
def cupy():
    return LIBRARIES["cupy"]().cupy
