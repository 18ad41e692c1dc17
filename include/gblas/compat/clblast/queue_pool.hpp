#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <list>
#include <memory>
#include <mutex>

#include "gblas/compat/common/queue_access.hpp"
#include "gblas/gblas.hpp"

namespace gblas::detail::compat {

/// The adopted forms of the command queues that were used last. Each retains its queue, so a handle cannot
/// come to mean another.
class queue_pool {
 public:
  struct entry {
    explicit entry(cl_command_queue handle) : queue(handle) {
      ignore_buffer_flags(queue);
      take_wished_math(queue);
    }

    /// CLBlast lets threads share a command queue.
    std::mutex mutex;
    gblas::queue queue;
  };

  /// Never destroyed, because the driver may be gone before statics die.
  static queue_pool& instance() {
    static queue_pool& only = *new queue_pool;
    return only;
  }

  std::shared_ptr<entry> adopt(cl_command_queue handle) {
    constexpr std::size_t most_queues = 16;
    // Destroying one may wait for its device, so it outlives the lock.
    std::list<std::shared_ptr<entry>> dropped;
    const std::lock_guard lock{mutex_};
    const auto known = std::find_if(recent_.begin(), recent_.end(), [&](const auto& kept) {
      return kept->queue.command_queue()() == handle;
    });
    if (known != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, known);
    } else {
      recent_.push_front(std::make_shared<entry>(handle));
    }
    if (recent_.size() > most_queues) dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
    return recent_.front();
  }

  void clear() {
    std::list<std::shared_ptr<entry>> dropped;
    const std::lock_guard lock{mutex_};
    dropped.swap(recent_);
  }

 private:
  std::mutex mutex_;
  std::list<std::shared_ptr<entry>> recent_;
};

}  // namespace gblas::detail::compat
