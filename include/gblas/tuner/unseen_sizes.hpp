#pragma once

// A winner on a class's samples may lose between them. So it is timed at random sizes of the class, and its
// entry is cut back from each that it loses at, until it has held at many in a row.

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <vector>

#include "gblas/tuner/size_classes.hpp"

namespace gblas::detail {

struct unseen_call {
  std::array<int64_t, 3> size{};
  /// Random bits, which choose among the family's routines, transpositions and batches. 0 is the plainest.
  unsigned form = 0;
  /// As estimate_in_percent() and layout_number() give them.
  double estimate = 0;
  int layout = 0;
  /// An older entry covers it, so the call changes even where the new one gives way.
  bool has_older_entry = false;
  /// Its time with the entry, over that without.
  double slowdown = 1;
};

/// The device, as the proof sees it.
struct size_judge {
  /// Fits the call's size to its form, and sets all but its slowdown. False if it cannot be made.
  callback<bool(const tuning_entry&, unseen_call&)> prepare;
  callback<double(const tuning_entry&, const unseen_call&)> slowdown;
};

class size_proof {
 public:
  /// Half of the 10% that no size should lose, since the sizes in between are not timed.
  static constexpr double most_slowdown = 1.05;
  static constexpr int calls_in_a_row = 48;

  size_proof(const size_class& sizes, const tuning_entry& winner, size_judge judge)
      : class_(sizes), entry_(winner), judge_(judge) {}

  /// The winner's entry for those sizes where it holds, or nothing if they gain nothing.
  std::optional<tuning_entry> run() {
    for (const problem_size& sample : class_.samples) {
      unseen_call& call = timed_.emplace_back(unseen_call{{sample.m, sample.n, sample.k}});
      judge_.prepare(entry_, call);
      // The estimates are trusted only as far as they were seen to hold.
      if (call.estimate > 0)
        entry_.within = std::max(entry_.within, static_cast<int>(std::min(call.estimate + 3, 1e4)));
    }
    for (unseen_call& call : timed_) call.slowdown = judge_.slowdown(entry_, call);
    // The first cuts wait for enough calls to show what the losers have in common.
    for (int held = 0; held < calls_in_a_row;) {
      if (!time_another()) return {};
      held = timed_.back().slowdown > most_slowdown ? 0 : held + 1;
      if (timed_.size() < calls_before_cuts) continue;
      for (const unseen_call& call : timed_) {
        if (call.slowdown <= most_slowdown || !changes(entry_, call)) continue;
        cut_back_from(call);
        held = 0;
        if (changes(entry_, call)) return {};
      }
      if (gain_of(entry_) <= 0) return {};
    }
    return entry_;
  }

  /// The geometric mean over the samples, with the entry as it now is.
  [[nodiscard]] double samples_slowdown() const {
    double product = 1;
    for (std::size_t sample = 0; sample < class_.samples.size(); ++sample)
      product *= changes(entry_, timed_[sample]) ? timed_[sample].slowdown : 1;
    return std::pow(product, 1 / static_cast<double>(class_.samples.size()));
  }

 private:
  static constexpr std::size_t calls_before_cuts = 32;
  static constexpr std::size_t most_calls = 400;

  static bool changes(const tuning_entry& entry, const unseen_call& call) {
    const bool gives_way =
        (entry.excepted >> call.layout & 1) != 0 || (entry.within > 0 && call.estimate > entry.within);
    return entry.covers(call.size) && (call.has_older_entry || !gives_way);
  }

  /// False once the proof has taken too long, or the entry changes hardly any call.
  bool time_another() {
    for (int draws = 0; draws < 2000 && timed_.size() < most_calls; ++draws) {
      unseen_call call = draw();
      if (!judge_.prepare(entry_, call) || !changes(entry_, call)) continue;
      call.slowdown = judge_.slowdown(entry_, call);
      timed_.push_back(call);
      return true;
    }
    return false;
  }

  /// Sides are log-uniform, up to twice the samples', and in half of the calls multiples of 8.
  unseen_call draw() {
    unseen_call call{.form = static_cast<unsigned>(engine_())};
    const int64_t multiple = engine_() % 2 == 0 ? 8 : 1;
    for (std::size_t axis = 0; axis < call.size.size(); ++axis) {
      int64_t longest = 1;
      for (std::size_t sample = 0; sample < class_.samples.size(); ++sample)
        longest = std::max(longest, timed_[sample].size[axis]);
      const size_range range = entry_.sizes[axis];
      const auto least = static_cast<double>(std::max<int64_t>(range.least, 1));
      const auto most = static_cast<double>(longest == 1 ? 1 : std::min(range.most, 2 * longest));
      const double side = least * std::pow((most + 1) / least, static_cast<double>(engine_()) * 0x1p-32);
      call.size[axis] = std::min(round_up(static_cast<int64_t>(side), multiple), static_cast<int64_t>(most));
    }
    return call;
  }

  /// The sum of the logarithms of the speed-ups that the entry keeps. Without a sample it is worthless.
  [[nodiscard]] double gain_of(const tuning_entry& entry) const {
    double gain = 0;
    bool has_sample = false;
    for (std::size_t index = 0; index < timed_.size(); ++index) {
      if (!changes(entry, timed_[index])) continue;
      gain -= std::log(timed_[index].slowdown);
      has_sample = has_sample || index < class_.samples.size();
    }
    return has_sample ? gain : -HUGE_VAL;
  }

  /// Of the cuts that keep a sample and leave out the loser with its surroundings, takes the one of most
  /// gain.
  void cut_back_from(const unseen_call& loser) {
    std::vector<tuning_entry> cuts;
    if (entry_.family == kernel_family::gemm) cuts.emplace_back(entry_).excepted |= 1U << loser.layout;
    for (const unseen_call& edge : timed_) {
      if (edge.estimate > 3 && edge.estimate <= loser.estimate)
        cuts.emplace_back(entry_).within = static_cast<int>(edge.estimate) - 2;
      for (std::size_t axis = 0; axis < edge.size.size(); ++axis) {
        const int64_t side = edge.size[axis];
        if (side >= loser.size[axis]) cuts.emplace_back(entry_).sizes[axis].least = side + side / 4 + 1;
        if (side <= loser.size[axis]) cuts.emplace_back(entry_).sizes[axis].most = side - side / 5 - 1;
      }
    }
    double best_gain = -HUGE_VAL;
    for (const tuning_entry& cut : cuts) {
      if (changes(cut, loser) || gain_of(cut) <= best_gain) continue;
      best_gain = gain_of(cut);
      entry_ = cut;
    }
  }

  const size_class& class_;
  tuning_entry entry_;
  size_judge judge_;
  /// The samples come first.
  std::vector<unseen_call> timed_;
  std::mt19937 engine_{1};
};

}  // namespace gblas::detail
