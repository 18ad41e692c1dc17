#pragma once

#include <gblas/gblas.hpp>
#include <iostream>

namespace test {

/// A new queue, so that no test inherits another's state. All share a context, and so their compiled kernels.
inline gblas::queue make_queue(const gblas::queue_options& options = {}) {
  static const gblas::queue& first = []() -> gblas::queue& {
    auto* const made = new gblas::queue;  // The driver may be gone before statics die.
    std::cout << "device: " << made->device_name() << std::endl;
    return *made;
  }();
  return {first.context(), first.device(), options};
}

inline bool supports(const gblas::queue& q, gblas::detail::element_kind kind) {
  return !facts_of(kind).needs_fp64 || gblas::detail::state_of(q).facts.has_fp64;
}

template <class T>
gblas::matrix<T> filled(gblas::queue& q, int rows, int cols, const std::vector<T>& values) {
  gblas::matrix<T> made{q, rows, cols};
  upload(q, values, made);
  return made;
}

template <class T>
std::vector<T> contents(gblas::queue& q, const gblas::matrix<T>& a) {
  std::vector<T> values(static_cast<std::size_t>(a.rows() * a.cols()));
  download(q, a, values);
  return values;
}

}  // namespace test
