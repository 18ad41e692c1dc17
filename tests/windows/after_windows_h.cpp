// gblas's own declarations of Windows's functions agree with those that came first. files.cpp has the other
// order.
#include <windows.h>

#include <gblas/backend/opencl/installed_clblast.hpp>
#include <gblas/gblas.hpp>
