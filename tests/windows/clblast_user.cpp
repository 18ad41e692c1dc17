// A program that knows only CLBlast. It calls clblast.dll in C++ through the import library, and in C by
// name, as language bindings do.
#define CL_TARGET_OPENCL_VERSION 120
#define CLBLAST_DLL

#include <clblast.h>
#include <clblast_c.h>
#include <windows.h>

#include <array>
#include <cstdio>

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<float, 4> cells{1, 2, 3, 4};
  cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells.data(), nullptr);
  cl_mem c = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, cells.data(), nullptr);

  using clblast::StatusCode;
  using clblast::Transpose;
  const auto product = [&](std::size_t side) {
    return clblast::Gemm(clblast::Layout::kColMajor, Transpose::kNo, Transpose::kNo, side, side, side, 1.0F,
                         a, 0, side, a, 0, side, 1.0F, c, 0, side, &queue);
  };
  const auto scale = reinterpret_cast<decltype(&CLBlastSscal)>(
      reinterpret_cast<void (*)()>(GetProcAddress(LoadLibraryW(L"clblast.dll"), "CLBlastSscal")));
  const bool has_right_codes = product(3) == StatusCode::kInsufficientMemoryA &&
                               product(2) == StatusCode::kSuccess && scale != nullptr &&
                               scale(4, 3, c, 0, 1, &queue, nullptr) == CLBlastSuccess;
  clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof cells, cells.data(), 0, nullptr, nullptr);
  const bool is_right = has_right_codes && cells == std::array<float, 4>{24, 36, 54, 78};
  std::puts(is_right ? "result: correct" : "result: wrong");
  return is_right && clblast::ClearCache() == StatusCode::kSuccess ? 0 : 1;
}
