#pragma once

// What a CUDA queue refuses.

#include <vector>

#include "gblas/backend/cuda/rewrite.hpp"
#include "gblas/backend/cuda/stream.hpp"
#include "harness.hpp"

namespace test {

inline void opencl_objects_are_unsupported() {
  gblas::queue q = gblas::cuda::make_queue();
  const gblas::vector<float> x{q, 4};
  const auto lacks_object = [](const char* member) {
    return text("unsupported: ", member, ": the queue is on CUDA, and has no OpenCL object");
  };
  const auto lacks_events = [](const char* member) {
    return text("unsupported: ", member,
                ": a CUDA queue has no OpenCL events; order its stream with CUDA's own");
  };
  CHECK_REFUSED(q.context(), lacks_object("context"));
  CHECK_REFUSED(q.device(), lacks_object("device"));
  CHECK_REFUSED(q.command_queue(), lacks_object("command_queue"));
  CHECK_REFUSED(q.record(), lacks_events("record"));
  int never_read = 0;
  CHECK_REFUSED(q.wait_for(reinterpret_cast<cl_event>(&never_read)), lacks_events("wait_for"));
  CHECK_REFUSED(x.buffer(),
                "unsupported: buffer: an owner on a CUDA queue has no cl::Buffer; use data() or storage()");
}

inline void wrong_memory_is_invalid() {
  using namespace gblas;
  queue q = cuda::make_queue();
  const queue other = cuda::make_queue({.device = 1});
  const vector<float> own{q, 8}, theirs{other, 8};
  vector<float> y{q, 8};
  const auto add = [&](detail::memory x, int size) {
    axpy(q, 2, vector_view<const float>{x, {.size = size}}, y.segment(0, size));
  };
  const auto into_own = [&](int bytes) { return device_pointer{static_cast<char*>(own.data()) + bytes}; };
  float host[8]{};
  CHECK_REFUSED(add(device_pointer{host}, 8),
                "invalid_argument: axpy: x is at a host pointer, or at one that CUDA does not know");
  CHECK_REFUSED(add(device_pointer{theirs.data()}, 8),
                "invalid_argument: axpy: x is in the memory of another CUDA device than the queue's");
  CHECK_REFUSED(add(into_own(2), 4),
                "invalid_argument: axpy: x's pointer is misaligned: it lies 2 bytes past a multiple of 4");
  CHECK_REFUSED(add(into_own(4), 8), "invalid_argument: axpy: x needs 8 elements but its buffer holds 7");
  CHECK_REFUSED(add(reinterpret_cast<cl_mem>(host), 8),
                "invalid_argument: axpy: x is in an OpenCL buffer, but the queue is on CUDA");
  CHECK_REFUSED(download(q, theirs, host),
                "invalid_argument: download: the device operand is in the memory of another CUDA device than "
                "the queue's");
  const int commands = ledger().commands;
  add(into_own(4), 7);
  CHECK(ledger().commands == commands + 1);
}

inline void stream_of_another_context_is_invalid() {
  const gblas::detail::cuda_stream stream{primary_context(1), cu::blocking_stream};
  // The self-check enqueues.
  gblas::cuda::make_queue();
  CHECK_REFUSED(gblas::cuda::make_queue({.stream = stream.get()}),
                "invalid_argument: make_queue: the stream is not of the primary context of CUDA device 0");
}

inline void rewriting_takes_only_what_it_knows() {
  using gblas::detail::ptx_for_cuda;
  CHECK_TEXT(ptx_for_cuda(".entry k(){%envreg0 %envreg5;%envreg6,%envreg7 %envreg8}", 80),
             ".entry k(){0 0;%nctaid.x,%nctaid.y %nctaid.z}");
  for (const char* unknown : {"%envreg9", "%envreg10", "%envreg31", "%envreg"}) {
    CHECK_REFUSED(ptx_for_cuda(text(".entry k(){%envreg0 ", unknown, ";}"), 80),
                  text("build_error: the PTX reads ", unknown, ", whose value under CUDA is not known\n"));
  }
  for (const char* binary : {"", "\177ELF", ".version 8.6\n.target sm_90\n"})
    CHECK_REFUSED(ptx_for_cuda(binary, 90),
                  "build_error: the OpenCL compiler's binary is not the PTX of a kernel\n");
}

}  // namespace test
