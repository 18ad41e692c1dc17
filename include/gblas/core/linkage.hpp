#pragma once

// The public templates call a few plain functions, the entries. A header declares its entries, and ends with
// their bodies under `#if GBLAS_HAS_BODIES`, where it also includes all that only those need.
// gblas::compiled defines GBLAS_COMPILED, and builds the bodies once, in a file that defines GBLAS_SOURCE.

#if defined(GBLAS_SOURCE)
#define GBLAS_HAS_BODIES 1
#define GBLAS_ENTRY
#elif defined(GBLAS_COMPILED)
#define GBLAS_HAS_BODIES 0
#else
#define GBLAS_HAS_BODIES 1
#define GBLAS_ENTRY inline
#endif
