#pragma once

// The search for faster parameters. gblas.hpp leaves it out, because it is slow to compile.
#include "gblas/tuner/tune.hpp"
