#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <utility>

namespace gblas::detail {

/// Remembers recent plans, because choosing one takes about as long as launching it. Key has hash() and ==.
template <class Key, class Plan>
class plan_cache {
 public:
  template <class Planner>
  const Plan& get(const Key& key, Planner&& planner) {
    auto& slot = slots_[key.hash() % slots_.size()];
    if (!slot || !(slot->first == key)) slot.emplace(key, planner());
    return slot->second;
  }

  void clear() { slots_.fill(std::nullopt); }

 private:
  std::array<std::optional<std::pair<Key, Plan>>, 127> slots_;
};

}  // namespace gblas::detail
