#pragma once

// All of <gblas/gblas.hpp>, and queues on CUDA devices. It needs no CUDA toolkit.

#include "gblas/core/hide_macros.inc"

#include "gblas/gblas.hpp"
#include "gblas/runtime/cuda_queue.hpp"

#include "gblas/core/restore_macros.inc"
