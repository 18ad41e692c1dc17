#pragma once

#ifdef _MSC_VER
#define GBLAS_NOINLINE __declspec(noinline)
#else
#define GBLAS_NOINLINE [[gnu::noinline]]
#endif
