#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gblas/core/noinline.hpp"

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

/// A call of the device's driver failed with `code()`.
class driver_error : public error {
 public:
  driver_error(const std::string& message, int code) : error(message), code_(code) {}
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// Its code is a cl_int.
class opencl_error : public driver_error {
 public:
  using driver_error::driver_error;
};

/// Its code is a CUresult.
class cuda_error : public driver_error {
 public:
  using driver_error::driver_error;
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

/// A string or an integer.
class text_piece {
 public:
  text_piece(const char* words) : words_(words) {}
  text_piece(std::string_view words) : words_(words) {}
  text_piece(const std::string& words) : words_(words) {}
  template <std::integral Integer>
  text_piece(Integer number)
      : is_number_(true),
        is_signed_(std::is_signed_v<Integer>),
        number_(static_cast<unsigned long long>(number)) {}

  void append_to(std::string& out) const {
    out += words_;
    if (is_number_)
      out += is_signed_ ? std::to_string(static_cast<long long>(number_)) : std::to_string(number_);
  }

 private:
  std::string_view words_;
  bool is_number_ = false;
  bool is_signed_ = false;
  unsigned long long number_ = 0;
};

// Out of line, or every message would be compiled into its caller.
GBLAS_NOINLINE inline std::string join(std::initializer_list<text_piece> pieces) {
  std::string out;
  for (const text_piece& piece : pieces) piece.append_to(out);
  return out;
}

template <class Error>
[[noreturn]] GBLAS_NOINLINE void raise_error(std::initializer_list<text_piece> pieces) {
  throw Error(join(pieces));
}

template <class... Pieces>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value, literals of any length share an instance
std::string text(Pieces... pieces) {
  return join({pieces...});
}

template <class Error = invalid_argument, class... Pieces>
// NOLINTNEXTLINE(performance-unnecessary-value-param): by value, literals of any length share an instance
[[noreturn]] void fail(Pieces... pieces) {
  raise_error<Error>({pieces...});
}

}  // namespace detail
}  // namespace gblas
