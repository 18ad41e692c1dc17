#pragma once

#include <utility>
#include <vector>

#include "gblas/runtime/scratch.hpp"

namespace gblas::detail {

/// The host lists of a queue's calls, on the device. Sending one costs about as much as a launch, and loops
/// repeat theirs, so the last few short ones stay.
class sent_lists {
 public:
  /// The memory holds the words for the commands that are enqueued before the next send.
  memory send(command_stream& stream, std::vector<int64_t> words) {
    if (stream.capture() != 0) return stream.constant_in_graph(words);
    const int64_t bytes = std::ssize(words) * int64_t{sizeof(int64_t)};
    if (bytes > short_bytes) {
      const memory to = long_list_.reserve(stream, bytes, largest_integer);
      stream.submit(send_command{std::move(words), to});
      return to;
    }
    for (short_list& known : short_lists_) {
      if (known.words == words) return known.place(stream);
    }
    short_list& oldest = short_lists_[sends_++ % std::size(short_lists_)];
    oldest.words.clear();
    const memory to = oldest.place(stream);
    stream.submit(send_command{words, to});
    oldest.words = std::move(words);
    return to;
  }

 private:
  static constexpr int64_t short_bytes = 16384;

  struct short_list {
    std::vector<int64_t> words;
    pooled_memory pool;

    memory place(command_stream& stream) { return pool.reserve(stream, short_bytes, short_bytes); }
  };

  short_list short_lists_[8];
  std::size_t sends_ = 0;
  pooled_memory long_list_;
};

}  // namespace gblas::detail
