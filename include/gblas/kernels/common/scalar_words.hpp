#pragma once

#include "gblas/kernels/common/fragment.hpp"

namespace gblas::detail::kernels {

/// For shuffles and mail, which move words.
inline constexpr std::string_view scalar_words = GBLAS_FRAGMENT("common/scalar_words.hpp") R"(
// A scalar's bits fill the first WORDS of four.
#if IS_DOUBLE && IS_COMPLEX
#define WORDS 4
#define WORDS_OF(value) as_uint4(value)
#define SCALAR_OF(words) as_double2(words)
#elif IS_DOUBLE || IS_COMPLEX
#define WORDS 2
#define WORDS_OF(value) (uint4)(as_uint2(value), 0, 0)
#define SCALAR_OF(words) JOIN(as_, EIGHT_BYTES)((words).lo)
#if IS_DOUBLE
#define EIGHT_BYTES double
#else
#define EIGHT_BYTES float2
#endif
#else
#define WORDS 1
#define WORDS_OF(value) (uint4)(as_uint(value), 0, 0, 0)
#define SCALAR_OF(words) as_float((words).x)
#endif
)"sv;

}  // namespace gblas::detail::kernels
