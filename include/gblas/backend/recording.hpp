#pragma once

#include "gblas/backend/command.hpp"
#include "gblas/core/containers.hpp"

namespace gblas::detail {

/// The commands of a graph, for one queue. It takes them, is sealed, and then replays them any number of
/// times. Only its destructor may run after the queue's.
class recording {
 public:
  virtual ~recording() = default;

  virtual void add(const launch_command& command) = 0;
  virtual void add(const fill_command& command) = 0;
  virtual void add(const copy_command& command) = 0;
  /// All commands of another of the queue's recordings.
  void add(const recording& earlier) {
    for (const allocation& shared : earlier.kept_) keep(shared);
    append(earlier);
  }

  /// Memory that lives as long as the recording.
  void keep(const allocation& used) { kept_.add() = used; }

  virtual void seal() = 0;
  virtual void replay() = 0;

 protected:
  [[nodiscard]] const linked_list<allocation>& kept() const { return kept_; }

 private:
  virtual void append(const recording& earlier) = 0;

  linked_list<allocation> kept_;
};

}  // namespace gblas::detail
