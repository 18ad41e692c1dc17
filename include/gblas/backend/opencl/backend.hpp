#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "gblas/backend/backend.hpp"
#include "gblas/backend/opencl/aligned_copies.hpp"
#include "gblas/backend/opencl/device_needs.hpp"
#include "gblas/backend/opencl/ordered_queue.hpp"
#include "gblas/backend/opencl/pointers.hpp"
#include "gblas/backend/opencl/program_cache.hpp"

namespace gblas::detail {

inline cl::CommandQueue create_queue(cl_context context, cl_device_id device, bool profiles) {
  return create<cl::CommandQueue>("clCreateCommandQueue", create_command_queue, context, device,
                                  profiles ? CL_QUEUE_PROFILING_ENABLE : 0U);
}

inline copy_command copy_of(cl_mem from, cl_mem to, byte_range cells) {
  return {memory{from}.plus(cells.start), memory{to}.plus(cells.start), cells.end - cells.start};
}

class opencl_backend final : public backend {
 public:
  explicit opencl_backend(const cl::CommandQueue& commands)
      : context_(query<cl_context>(clGetCommandQueueInfo, commands(), CL_QUEUE_CONTEXT), true),
        device_(query<cl_device_id>(clGetCommandQueueInfo, commands(), CL_QUEUE_DEVICE), true),
        queue_(commands),
        programs_(program_cache::shared_by(context_(), device_())),
        pointers_(context_(), device_()) {}

  ~opencl_backend() override {
    for (const sent_words& pending : in_flight_) {
      if (pending.done() != nullptr) clWaitForEvents(1, &pending.done());
    }
  }

  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] const cl::Device& device() const { return device_; }
  [[nodiscard]] const cl::CommandQueue& command_queue() const { return queue_.queue(); }
  ordered_queue& commands() { return queue_; }
  aligned_copies& misaligned() { return misaligned_; }

  [[nodiscard]] device_facts describe() const override { return query_device(device_()); }

  [[nodiscard]] std::unique_ptr<backend> sibling(bool profiles) const override {
    return on(create_queue(context_(), device_(), profiles));
  }

  static std::unique_ptr<backend> on(const cl::CommandQueue& commands) {
    return std::unique_ptr<backend>{new opencl_backend{commands}};
  }

  allocation allocate(int64_t bytes) override {
    return allocation{create<cl::Buffer>("clCreateBuffer", clCreateBuffer, context_(),
                                         cl_mem_flags{CL_MEM_READ_WRITE}, size_of(bytes), nullptr)};
  }

  /// A buffer that stays mapped.
  std::shared_ptr<void> allocate_pinned(int64_t bytes) override {
    const auto owner = create<cl::Buffer>("clCreateBuffer", clCreateBuffer, context_(),
                                          cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, size_of(bytes), nullptr);
    cl_int status = CL_SUCCESS;
    void* const start = clEnqueueMapBuffer(command_queue()(), owner(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           size_of(bytes), 0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    return {start, [owner, commands = command_queue()](void* mapped) {
              clFinish(commands());
              clEnqueueUnmapMemObject(commands(), owner(), mapped, 0, nullptr, nullptr);
              clFinish(commands());
            }};
  }

  memory_facts inspect(memory place) override {
    misaligned_.begin_check();
    if (place.is_pointer()) return pointers_.inspect(place);
    cl_mem buffer = place.opencl_buffer();
    if (query<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) != context_())
      return {"'s buffer belongs to another context than the queue"};
    const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, CL_MEM_FLAGS);
    memory_facts facts{
        .bytes = static_cast<int64_t>(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE)),
        .is_readable = (flags & CL_MEM_WRITE_ONLY) == 0,
        .is_writable = (flags & CL_MEM_READ_ONLY) == 0,
        .origin = place};
    if (const memory parent = query<cl_mem>(clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT))
      facts.origin =
          parent.plus(static_cast<int64_t>(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_OFFSET)));
    if ((flags & CL_MEM_USE_HOST_PTR) != 0)
      facts.host_address =
          reinterpret_cast<std::uintptr_t>(query<void*>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR));
    return facts;
  }

  void realign(memory buffer, byte_range cells, bool is_written) override {
    misaligned_.add(buffer.opencl_buffer(), cells, is_written);
  }

  [[nodiscard]] program_table& programs() const override { return *programs_; }

  cl::Kernel create_kernel(const kernel_variant& variant, bool logs) {
    return create<cl::Kernel>("clCreateKernel", clCreateKernel,
                              static_cast<cl_program>(programs_->get(variant, logs)), variant.source->name);
  }

  /// Kernel objects are not shared, because setting their arguments is not thread-safe.
  std::unique_ptr<loaded_kernel> load(const kernel_variant& variant, bool logs) override {
    const auto object = create_kernel(variant, logs);
    cl_ulong bytes = 0;
    check(clGetKernelWorkGroupInfo(object(), device_(), CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                   nullptr),
          "clGetKernelWorkGroupInfo");
    std::unique_ptr<loaded_kernel> loaded{new opencl_kernel{object}};
    loaded->local_bytes = static_cast<int64_t>(bytes);
    return loaded;
  }

  /// `null_arguments` has a bit for each that is known to be null. Most stay so, and need not be set again.
  void set_arguments(cl_kernel kernel, const kernel_arguments& arguments, unsigned& null_arguments,
                     aligned_copies::copier copy) {
    for (cl_uint position = 0; position < arguments.size(); ++position) {
      if (!arguments.is_memory(position)) {
        check(clSetKernelArg(kernel, position, arguments.bytes_at(position), arguments.value_at(position)),
              "clSetKernelArg");
        continue;
      }
      const memory place = arguments.memory_at(position);
      const unsigned bit = 1U << position;
      if (!place && (null_arguments & bit) != 0) continue;
      null_arguments &= ~bit;
      if (place.is_pointer()) {
        pointers_.set_argument(kernel, position, place);
        continue;
      }
      cl_mem buffer = place.opencl_buffer();
      if (!misaligned_.empty()) buffer = misaligned_.argument_for(buffer, copy);
      check(clSetKernelArg(kernel, position, sizeof(cl_mem), &buffer), "clSetKernelArg");
      if (!place) null_arguments |= bit;
    }
  }

  void launch(cl_kernel kernel, std::size_t global_size, std::size_t group_size) {
    queue_.enqueue("clEnqueueNDRangeKernel", false, clEnqueueNDRangeKernel, kernel, 1U, nullptr, &global_size,
                   &group_size);
  }

  void run(const launch_command& command) override {
    kernel_object& loaded = object_for(command);
    const auto copy = [this](cl_mem from, cl_mem to, byte_range cells) { run(copy_of(from, to, cells)); };
    set_arguments(loaded.object(), command.arguments, loaded.null_arguments, copy);
    launch(loaded.object(), size_of(command.groups * command.group_size), size_of(command.group_size));
    if (!misaligned_.empty()) misaligned_.write_back(copy);
  }

  void run(const fill_command& command) override {
    if (command.to.is_pointer()) return pointers_.fill(queue_, command);
    queue_.enqueue("clEnqueueFillBuffer", false, clEnqueueFillBuffer, command.to.opencl_buffer(),
                   &command.word, sizeof command.word, size_of(command.to.offset()), size_of(command.bytes));
  }

  void run(const copy_command& command) override {
    queue_.enqueue("clEnqueueCopyBuffer", false, clEnqueueCopyBuffer, command.from.opencl_buffer(),
                   command.to.opencl_buffer(), size_of(command.from.offset()), size_of(command.to.offset()),
                   size_of(command.bytes));
  }

  void run(const read_command& command) override {
    if (command.from.is_pointer()) {
      pointers_.move_lines(queue_, command.from, command.to, command.lines, true, command.waits);
    } else {
      move_lines("clEnqueueReadBuffer", clEnqueueReadBuffer, clEnqueueReadBufferRect, command.from,
                 static_cast<char*>(command.to), command.lines, command.waits);
    }
    if (!command.waits) flush();
  }

  void run(const write_command& command) override {
    if (command.to.is_pointer()) {
      pointers_.move_lines(queue_, command.to, command.from, command.lines, false, command.waits);
    } else {
      move_lines("clEnqueueWriteBuffer", clEnqueueWriteBuffer, clEnqueueWriteBufferRect, command.to,
                 static_cast<const char*>(command.from), command.lines, command.waits);
    }
    if (!command.waits) flush();
  }

  void run(send_command command) override {
    while (!in_flight_.empty() && is_over((*in_flight_.begin()).done)) in_flight_.drop_first();
    sent_words& next = in_flight_.add();
    next.words = std::move(command.words);
    queue_.enqueue("clEnqueueWriteBuffer", true, clEnqueueWriteBuffer, command.to.opencl_buffer(),
                   cl_bool{CL_FALSE}, size_of(command.to.offset()), next.words.size() * sizeof(int64_t),
                   next.words.data());
    next.done = queue_.last_event();
  }

  void wait_for(std::span<const event_handle> events) override { queue_.wait_for(events); }
  event mark() override { return queue_.mark(); }
  event last_event_of(callback<void()> work) override { return queue_.last_event_of(work); }
  std::chrono::nanoseconds time(callback<void()> work) override { return queue_.time(work); }
  void flush() override { queue_.flush(); }
  void finish() override { queue_.finish(); }

 private:
  struct kernel_object {
    cl::Kernel object;
    unsigned pointer_arguments = 0;
    unsigned null_arguments = 0;
  };

  struct opencl_kernel final : loaded_kernel {
    explicit opencl_kernel(cl::Kernel built) { objects.add().object = std::move(built); }
    linked_list<kernel_object> objects;
  };

  /// Once an argument has been an SVM pointer, NVIDIA's driver takes no buffer or null there. So each set of
  /// positions that hold pointers has its own object.
  kernel_object& object_for(const launch_command& command) {
    linked_list<kernel_object>& objects = static_cast<opencl_kernel&>(*command.kernel->loaded).objects;
    for (kernel_object& known : objects) {
      if (known.pointer_arguments == command.arguments.pointers()) return known;
    }
    cl::Kernel made = create_kernel(command.kernel->variant, false);
    return objects.add() = {std::move(made), command.arguments.pointers()};
  }

  struct sent_words {
    std::vector<int64_t> words;
    cl::Event done;
  };

  static std::size_t size_of(int64_t count) { return static_cast<std::size_t>(count); }

  static bool is_over(const cl::Event& done) {
    return done() == nullptr ||
           query<cl_int>(clGetEventInfo, done(), CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
  }

  /// With `whole` for contiguous bytes, else `rectangle`.
  template <class Whole, class Rectangle, class Pointer>
  void move_lines(std::string_view call, Whole whole, Rectangle rectangle, memory place, Pointer host,
                  byte_lines lines, bool waits) {
    const cl_bool blocking = waits ? CL_TRUE : CL_FALSE;
    const std::size_t start = size_of(place.offset());
    const std::size_t width = size_of(lines.bytes);
    const std::size_t count = size_of(lines.count);
    const std::size_t pitch = size_of(lines.pitch);
    if (count == 1 || pitch == width)
      return queue_.enqueue(call, false, whole, place.opencl_buffer(), blocking, start, width * count, host);
    // Some drivers want the last line's gap inside the buffer too, so that line goes alone.
    const std::size_t origin[3]{start % pitch, start / pitch, 0};
    const std::size_t host_origin[3]{};
    const std::size_t region[3]{width, count - 1, 1};
    queue_.enqueue(call, false, rectangle, place.opencl_buffer(), blocking, origin, host_origin, region,
                   pitch, std::size_t{0}, width, std::size_t{0}, host);
    queue_.enqueue(call, false, whole, place.opencl_buffer(), blocking, start + (count - 1) * pitch, width,
                   host + (count - 1) * width);
  }

  cl::Context context_;
  cl::Device device_;
  ordered_queue queue_;
  std::shared_ptr<program_cache> programs_;
  opencl_pointers pointers_;
  aligned_copies misaligned_;
  linked_list<sent_words> in_flight_;
};

}  // namespace gblas::detail
