#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "gblas/backend/opencl/backend.hpp"
#include "gblas/backend/opencl/command_buffer.hpp"
#include "gblas/backend/recording.hpp"

namespace gblas::detail {

/// A list of prepared commands, in which each row of launches is a command buffer where the driver has them.
class opencl_recording final : public recording {
 public:
  explicit opencl_recording(opencl_backend& queue)
      : queue_(queue), trusts_group_limit_(queue.describe().vendor != vendor::nvidia) {}

  void add(const launch_command& command) override {
    const prepared_launch launch{queue_.create_kernel(command.kernel->variant, false),
                                 static_cast<std::size_t>(command.groups * command.group_size),
                                 static_cast<std::size_t>(command.group_size)};
    require_group_fits(launch);
    const auto copy = [this](cl_mem from, cl_mem to, byte_range cells) { add(copy_of(from, to, cells)); };
    unsigned null_arguments = 0;
    queue_.set_arguments(launch.kernel(), command.arguments, null_arguments, copy);
    for (unsigned position = 0; position < command.arguments.size(); ++position) {
      if (command.arguments.is_memory(position)) retain(command.arguments.memory_at(position));
    }
    steps_.push_back({launch});
    queue_.misaligned().write_back(copy);
  }

  void add(const fill_command& command) override {
    retain(command.to);
    steps_.push_back({command});
  }

  void add(const copy_command& command) override {
    retain(command.from);
    retain(command.to);
    steps_.push_back({command});
  }

  void seal() override {
    for (std::size_t first = 0; first < steps_.size();
         first = std::max(first + 1, steps_[first].buffer_end)) {
      std::size_t end = first;
      while (end < steps_.size() && std::holds_alternative<prepared_launch>(steps_[end].command)) ++end;
      steps_[first].buffer_end = end;
      if (end == first) continue;
      const auto buffer = std::make_shared<command_buffer>(queue_.command_queue()(), queue_.device()());
      for (std::size_t next = first; next < end; ++next)
        buffer->add(std::get<prepared_launch>(steps_[next].command));
      buffer->finalize();
      if (buffer->is_usable()) steps_[first].buffer = buffer;
    }
  }

  void replay() override {
    for (std::size_t next = 0; next < steps_.size();) {
      const step& now = steps_[next++];
      if (now.buffer && now.buffer->try_enqueue(queue_.commands())) {
        next = now.buffer_end;
      } else if (const auto* launch = std::get_if<prepared_launch>(&now.command)) {
        queue_.launch(launch->kernel(), launch->global_size, launch->group_size);
      } else if (const auto* fill = std::get_if<fill_command>(&now.command)) {
        queue_.run(*fill);
      } else {
        queue_.run(std::get<copy_command>(now.command));
      }
    }
  }

  [[nodiscard]] bool has_command_buffer() const {
    return std::any_of(steps_.begin(), steps_.end(), [](const step& one) { return one.buffer != nullptr; });
  }

 private:
  struct step {
    std::variant<prepared_launch, fill_command, copy_command> command;
    /// It holds this step and those up to `buffer_end`.
    std::shared_ptr<command_buffer> buffer{};
    std::size_t buffer_end = 0;
  };

  void append(const recording& earlier) override {
    for (const step& more : static_cast<const opencl_recording&>(earlier).steps_)
      steps_.push_back({more.command});
  }

  /// A kernel's arguments are not retained by OpenCL.
  void retain(memory place) {
    if (place && !place.is_pointer()) keep(allocation{cl::Buffer{place.opencl_buffer(), true}});
  }

  /// Fails as the launch would, so that its driver can still fall back to smaller groups.
  void require_group_fits(const prepared_launch& launch) const {
    std::size_t most = 0;
    check(clGetKernelWorkGroupInfo(launch.kernel(), queue_.device()(), CL_KERNEL_WORK_GROUP_SIZE, sizeof most,
                                   &most, nullptr),
          "clGetKernelWorkGroupInfo");
    if (trusts_group_limit_ && launch.group_size > most)
      raise_status(CL_INVALID_WORK_GROUP_SIZE, "recording a launch");
  }

  opencl_backend& queue_;
  /// NVIDIA's driver launches larger groups than it says that a kernel takes.
  bool trusts_group_limit_;
  std::vector<step> steps_;
};

}  // namespace gblas::detail
