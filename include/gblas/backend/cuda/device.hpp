#pragma once

#include <atomic>
#include <cstring>
#include <mutex>

#include "gblas/backend/cuda/compiler_choice.hpp"
#include "gblas/backend/cuda/modules.hpp"

namespace gblas::detail {

/// What the queues on one CUDA device share. It lasts as long as the process, and so does its hold on the
/// primary context.
class cuda_device {
 public:
  /// Throws unsupported, with the cause, if the machine cannot run gblas on CUDA.
  static cuda_device& numbered(int ordinal) {
    struct registry {
      std::mutex mutex;
      linked_list<cuda_device*> devices;
    };
    static registry& all = *new registry;
    const int device = cuda_device_handle(ordinal);
    const cu::driver& driver = cu::loaded_driver();
    const std::lock_guard lock{all.mutex};
    cl_device_id compiler = nullptr;
    for (const cuda_device* known : all.devices) {
      if (known->ordinal == ordinal) compiler = known->compiler;
    }
    if (compiler == nullptr) compiler = compiler_for(ordinal);

    cuda_context context{driver, nullptr};
    driver.retain_primary_context(&context.handle, device);
    // After cudaDeviceReset() the handle is the same, but the modules are gone.
    unsigned long long context_id = 0;
    driver.context_id(context.handle, &context_id);
    for (cuda_device* known : all.devices) {
      if (known->ordinal == ordinal && known->context_id_ == context_id) return *known;
    }
    auto* const made = new cuda_device{ordinal, context, context_id, compiler};
    return *(all.devices.add() = made);
  }

  allocation allocate(int64_t bytes) {
    free_orphans();
    const side_work_scope scope{context};
    cu::address start = 0;
    context.driver.allocate(&start, static_cast<std::size_t>(bytes));
    // The driver waits for the device before it frees, as a test checks. A wait of our own would spoil
    // captures.
    return allocation{
        std::shared_ptr<void>{device_pointer{static_cast<std::uintptr_t>(start)}.get(), [this, start](void*) {
                                const side_work_scope freeing{context};
                                context.driver.release.unchecked(start);
                              }}};
  }

  /// The memory lives until that graph and all its instances are gone.
  void give_to_graph(cu::handle graph, const allocation& used) {
    auto* const gift = new graph_memory{used, this};
    // This callback may not call CUDA, so another call frees the memory.
    const auto orphan = [](void* given) {
      auto* const left = static_cast<graph_memory*>(given);
      std::atomic<graph_memory*>& orphans = left->device->orphans_;
      left->next = orphans;
      while (!orphans.compare_exchange_weak(left->next, left)) {
      }
    };
    cu::handle object = nullptr;
    const cu::status code =
        context.driver.create_user_object.unchecked(&object, gift, orphan, 1, cu::unsynchronised_destructor);
    if (code != 0) {
      delete gift;
      cu::raise(code, context.driver.create_user_object.name);
    }
    if (const cu::status refusal =
            context.driver.give_user_object.unchecked(graph, object, 1, cu::move_user_object);
        refusal != 0) {
      context.driver.release_user_object.unchecked(object, 1);
      cu::raise(refusal, context.driver.give_user_object.name);
    }
  }

  [[nodiscard]] cl::Device opencl_device() const { return cl::Device{compiler, true}; }

  void free_orphans() {
    for (const graph_memory* left = orphans_.exchange(nullptr); left != nullptr;)
      delete std::exchange(left, left->next);
  }

  const int ordinal;
  const cuda_context context;
  /// The same card under OpenCL. A root device needs no release.
  cl_device_id compiler;
  const device_facts facts;
  cuda_modules modules;

 private:
  struct graph_memory {
    allocation used;
    cuda_device* device;
    graph_memory* next = nullptr;
  };

  cuda_device(int number, const cuda_context& primary, unsigned long long context_id, cl_device_id opencl)
      : ordinal(number),
        context(primary),
        compiler(opencl),
        facts(facts_under_cuda(opencl)),
        modules(primary, opencl, facts.compute_capability),
        context_id_(context_id) {}

  /// Name and driver stay OpenCL's, so both back ends share a tuning file's entries.
  static device_facts facts_under_cuda(cl_device_id opencl) {
    device_facts found = query_device(opencl);
    found.max_buffer_bytes = found.global_bytes;
    found.has_flat_addresses = true;
    found.has_clusters = found.compute_capability >= 90;
    // Graphs take that from CUDA 12.3 on.
    found.overlaps_launches = found.compute_capability >= overlap_capability && driver_version() >= 12030;
    return found;
  }

  static int driver_version() {
    int version = 0;
    cu::loaded_driver().version(&version);
    return version;
  }

  unsigned long long context_id_;
  std::atomic<graph_memory*> orphans_ = nullptr;
};

}  // namespace gblas::detail
