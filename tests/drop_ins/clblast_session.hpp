#pragma once

#include <vector>

#include "gblas/compat/clblast/api.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

namespace test {

using floats = std::vector<float>;

constexpr auto col_major = CLBlastLayoutColMajor;
constexpr auto plain = CLBlastTransposeNo;

struct session {
  gblas::queue q = make_queue();
  cl_command_queue handle = q.command_queue()();
};

template <class Owner>
cl_mem raw(const Owner& owner) {
  return owner.buffer()();
}

}  // namespace test
