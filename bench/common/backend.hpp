#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/data.hpp"

namespace bench {

struct array_spec {
  element_format format;
  int64_t count;
  /// Without one, array i repeats the pattern of seed i.
  std::shared_ptr<const pattern> values{};

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(std::max<int64_t>(count, 1) * facts_of(format).bytes);
  }
};

inline const pattern& pattern_of(const array_spec& spec, std::size_t array) {
  return spec.values ? *spec.values : pattern::of(spec.format, array);
}

/// A place in gblas's memory, a device pointer or a host pointer.
using array = std::shared_ptr<void>;
using arrays = std::vector<array>;

/// One call of a routine. It is empty where a library lacks the routine or the type.
using call = std::function<void(const arrays&)>;

/// For the peers, whose sizes are ints.
inline int narrow(int64_t size) { return static_cast<int>(size); }

/// Where a library keeps its data and runs.
class backend {
 public:
  backend() = default;
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  /// Arrays of the same values on every backend.
  arrays make(std::span<const array_spec> specs) {
    arrays made;
    for (const array_spec& spec : specs) made.push_back(allocate(spec.bytes()));
    fill(made, specs);
    return made;
  }

  /// Unfilled arrays that are large enough. They are the same from call to call, and grow at need.
  const arrays& room_for(std::span<const array_spec> specs) {
    kept_.resize(std::max(kept_.size(), specs.size()));
    kept_bytes_.resize(kept_.size());
    for (std::size_t index = 0; index < specs.size(); ++index) {
      if (specs[index].bytes() <= kept_bytes_[index]) continue;
      kept_[index] = nullptr;
      kept_bytes_[index] = 0;
      kept_[index] = allocate(specs[index].bytes());
      kept_bytes_[index] = specs[index].bytes();
    }
    return kept_;
  }

  void fill(const arrays& data, std::span<const array_spec> specs) {
    for (std::size_t index = 0; index < specs.size(); ++index) {
      const std::vector<std::byte>& values = pattern_of(specs[index], index).bytes;
      const std::size_t bytes = specs[index].bytes();
      write(data[index].get(), std::span{values}.first(std::min(bytes, values.size())));
      for (std::size_t full = values.size(); full < bytes; full *= 2)
        repeat(data[index].get(), full, std::min(full, bytes - full));
    }
    wait();
  }

  number element(const array& from, element_format format, int64_t index) {
    std::vector<std::byte> cell(static_cast<std::size_t>(facts_of(format).bytes));
    read(from.get(), static_cast<std::size_t>(index) * cell.size(), cell);
    return decode(format, cell.data());
  }

  template <class Value>
  Value value(const array& from, std::size_t index) {
    Value found{};
    read(from.get(), index * sizeof found, std::as_writable_bytes(std::span{&found, 1}));
    return found;
  }

  virtual void wait() = 0;

 private:
  virtual array allocate(std::size_t bytes) = 0;
  virtual void write(void* to, std::span<const std::byte> bytes) = 0;
  /// Copies the array's first `bytes` to `position`.
  virtual void repeat(void* memory, std::size_t position, std::size_t bytes) = 0;
  virtual void read(void* from, std::size_t position, std::span<std::byte> bytes) = 0;

  arrays kept_;
  std::vector<std::size_t> kept_bytes_;
};

}  // namespace bench
