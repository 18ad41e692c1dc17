#pragma once

// Vector routines, with the queue, owners and views that they need.

#include "gblas/routines/divide.hpp"
#include "gblas/routines/elementwise.hpp"
#include "gblas/routines/reductions.hpp"
#include "gblas/routines/rotations.hpp"
#include "gblas/routines/searches.hpp"
#include "gblas/runtime/owners.hpp"
#include "gblas/views/adaptors.hpp"
