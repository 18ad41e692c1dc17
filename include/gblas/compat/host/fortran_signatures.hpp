#pragma once

#include "gblas/compat/host/enter.hpp"

// Fortran passes every argument by address, so its signatures differ only in their number. Each macro defines
// the symbol `name`, and its last argument is the function that reads the arguments and calls gblas.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names

#define GBLAS_FORTRAN_3(name, Result, ...)                                   \
  Result name(void* a, void* b, void* c) {                                   \
    static constinit host_routine behind{#name};                             \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c); \
  }

#define GBLAS_FORTRAN_4(name, Result, ...)                                      \
  Result name(void* a, void* b, void* c, void* d) {                             \
    static constinit host_routine behind{#name};                                \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d); \
  }

#define GBLAS_FORTRAN_5(name, Result, ...)                                         \
  Result name(void* a, void* b, void* c, void* d, void* e) {                       \
    static constinit host_routine behind{#name};                                   \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e); \
  }

#define GBLAS_FORTRAN_6(name, Result, ...)                                            \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f) {                 \
    static constinit host_routine behind{#name};                                      \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f); \
  }

#define GBLAS_FORTRAN_7(name, Result, ...)                                               \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g) {           \
    static constinit host_routine behind{#name};                                         \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g); \
  }

#define GBLAS_FORTRAN_8(name, Result, ...)                                                  \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h) {     \
    static constinit host_routine behind{#name};                                            \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h); \
  }

#define GBLAS_FORTRAN_9(name, Result, ...)                                                       \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i) { \
    static constinit host_routine behind{#name};                                                 \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h, i);   \
  }

#define GBLAS_FORTRAN_10(name, Result, ...)                                                               \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j) { \
    static constinit host_routine behind{#name};                                                          \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h, i, j);         \
  }

#define GBLAS_FORTRAN_11(name, Result, ...)                                                             \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, \
              void* k) {                                                                                \
    static constinit host_routine behind{#name};                                                        \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h, i, j, k);    \
  }

#define GBLAS_FORTRAN_12(name, Result, ...)                                                             \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, \
              void* k, void* l) {                                                                       \
    static constinit host_routine behind{#name};                                                        \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h, i, j, k, l); \
  }

#define GBLAS_FORTRAN_13(name, Result, ...)                                                                \
  Result name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j,    \
              void* k, void* l, void* m) {                                                                 \
    static constinit host_routine behind{#name};                                                           \
    return enter<Result, convention::fortran>(behind, __VA_ARGS__, a, b, c, d, e, f, g, h, i, j, k, l, m); \
  }

// NOLINTEND(bugprone-macro-parentheses)
