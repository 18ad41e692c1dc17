#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gblas {

/// The base of every exception that gblas throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call is wrong. Nothing was enqueued.
class invalid_argument : public error {
 public:
  using error::error;
};

/// The call is right, but this machine or device cannot serve it.
class unsupported : public error {
 public:
  using error::error;
};

/// An OpenCL call failed with `code()`.
class opencl_error : public error {
 public:
  opencl_error(const std::string& message, int code) : error(message), code_(code) {}
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// The device's compiler refused a kernel. The message ends with `log()`.
class build_error : public error {
 public:
  build_error(const std::string& summary, const std::string& log)
      : error(summary + "\n" + log), log_start_(summary.size() + 1) {}
  [[nodiscard]] std::string log() const { return what() + log_start_; }

 private:
  std::size_t log_start_;
};

namespace detail {

inline void append(std::string& out, std::string_view piece) { out += piece; }

template <std::integral I>
void append(std::string& out, I number) {
  out += std::to_string(number);
}

/// Joins strings and integers.
template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::string out;
  (append(out, pieces), ...);
  return out;
}

template <class Error = invalid_argument, class... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw Error(text(pieces...));
}

}  // namespace detail
}  // namespace gblas
