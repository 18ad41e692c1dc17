#pragma once

#include "gblas/backend/opencl/api.hpp"

namespace gblas::detail {

// The end of some commands. Users get and give these as they are.
using event = cl::Event;
using event_handle = cl_event;

}  // namespace gblas::detail
