#pragma once

#include <cstdint>
#include <string>
#include <vector>

// The stress program defines every OpenCL function that gblas calls, in front of the ICD loader's.
namespace test::shim {

/// Those that can be made to fail.
std::vector<std::string> functions();

/// The call of `function` after the next `spared` ones fails, once.
void fail(const std::string& function, int spared);

/// Whether that has happened. It will not from here on.
bool has_failed();

/// References to contexts, queues, buffers, programs, kernels and events that the program holds.
std::int64_t references();

/// Buffers, programs and kernels made so far.
std::int64_t creations();

}  // namespace test::shim
