#pragma once

// What the templates of every routine need.

#include "gblas/core/linkage.hpp"
#include "gblas/routines/common/scalar_products.hpp"
#include "gblas/runtime/graph.hpp"
#include "gblas/runtime/queue.hpp"
#include "gblas/views/bias.hpp"
#include "gblas/views/coefficient.hpp"
#include "gblas/views/formula.hpp"
