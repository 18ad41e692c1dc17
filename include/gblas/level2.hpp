#pragma once

// Matrix-vector routines, with the queue, owners and views that they need.

#include "gblas/routines/matvec.hpp"
#include "gblas/routines/triangular_vector.hpp"
#include "gblas/routines/vector_updates.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/views/adaptors.hpp"
#include "gblas/views/structures.hpp"
