#pragma once

#include "gblas/kernels/common/chunks.hpp"
#include "gblas/kernels/common/elements.hpp"

// What the kernels other than gemm's share.

namespace gblas::detail {

/// `where.ld` is the stride.
GBLAS_SHARED_STRUCT(vector_argument, {
  placement where{};
  i64 is_conjugated = 0;
});

/// `where.ld` is the distance between columns.
GBLAS_SHARED_STRUCT(strided_argument, {
  placement where{};
  i64 row_step = 0;
  i64 is_conjugated = 0;
});

/// Element (i, j) is stored if -upper <= i - j <= lower. Each column of a packed triangle starts `growth`
/// further from the last than that did.
GBLAS_SHARED_STRUCT(band_argument, {
  placement where{};
  i64 growth = 0;
  i64 lower = 0;
  i64 upper = 0;
});

/// What every kernel on a band is compiled for.
GBLAS_SHARED_STRUCT(band_key, {
  element_format input_format{};
  int group_size = 0;
});

namespace kernels {

inline constexpr std::string_view scalar_math = GBLAS_FRAGMENT("common/streaming.hpp") R"(
#define ZERO make_scalar(0, 0)
#define ONE make_scalar(1, 0)

// A distance as an int. One too large for that stays outside every range that a work-item walks.
INLINE int near(const long distance) { return clamp(distance, -(1L << 30), 1L << 30); }

#if IS_COMPLEX
INLINE real real_part(const scalar z) { return z.x; }
INLINE real imaginary_part(const scalar z) { return z.y; }
INLINE real largest_part(const scalar z) { return fmax(fabs(z.x), fabs(z.y)); }
INLINE real sum_of_parts(const scalar z) { return fabs(z.x) + fabs(z.y); }
#else
INLINE real real_part(const scalar z) { return z; }
INLINE real imaginary_part(const scalar z) { return 0; }
INLINE real largest_part(const scalar z) { return fabs(z); }
INLINE real sum_of_parts(const scalar z) { return fabs(z); }
#endif

// A real factor scales each part, so that an infinity in one part makes no NaN in the other.
INLINE scalar scaled(const scalar factor, const scalar z) {
  return imaginary_part(factor) == 0 ? real_part(factor) * z : multiply(factor, z);
}

// A sum of any number of terms, in blocks of 256 and blocks of those. Adding -0 changes nothing, not even a sign.
typedef struct {
  scalar levels[3];
  uint terms;
} long_sum;

INLINE void start_sum(long_sum* sum, const scalar first) {
  EACH(level, 3) sum->levels[level] = level == 0 ? first : -ZERO;
  sum->terms = 0;
}

INLINE void add_term(long_sum* sum, const scalar term) {
  sum->levels[0] += term;
  ++sum->terms;
  EACH(level, 2) {
    if (sum->terms % (256 << 8 * level) == 0) {
      sum->levels[level + 1] += sum->levels[level];
      sum->levels[level] = -ZERO;
    }
  }
}

INLINE scalar total_of(const long_sum* sum) { return sum->levels[0] + sum->levels[1] + sum->levels[2]; }
)"sv;

inline constexpr std::string_view vector_cells = GBLAS_FRAGMENT("common/streaming.hpp") R"(
INLINE scalar value_of(const input_element cell, const bool is_conjugated) {
  return conjugate_if(is_conjugated, input_widen(cell));
}

INLINE input_element cell_of(const scalar value, const bool is_conjugated) {
  return input_narrow(conjugate_if(is_conjugated, value));
}

INLINE scalar read_element(__global const input_element* first, const vector_argument* x, const long index) {
  return value_of(first[index * x->where.ld], x->is_conjugated);
}
)"sv;

/// One addressing for full, banded and packed matrices.
inline constexpr std::string_view bands = GBLAS_FRAGMENT("common/streaming.hpp") R"(
// Where row 0 of a column is, or would be.
INLINE long column_start(const band_argument* a, const long column) {
  return column * a->where.ld + a->growth * (column * (column + 1) >> 1);
}

// From a column to the one `distance` further on. Each next such step is longer by step_growth().
INLINE long column_step(const band_argument* a, const long column, const int distance) {
  return distance * (a->where.ld + a->growth * column) + a->growth * (distance * (distance + 1) >> 1);
}

INLINE int step_growth(const band_argument* a, const int distance) { return (int)a->growth * distance * distance; }
)"sv;

inline constexpr fragment streaming_prelude[]{prelude,
                                              "\n#define SUM_FORMAT SUM_FORMAT_OF(INPUT_FORMAT)\n"sv,
                                              scalar_basics,
                                              shared<vector_argument>,
                                              shared<band_argument>,
                                              for_input,
                                              storage,
                                              scalar_math};

inline constexpr fragment band_prelude[]{streaming_prelude, vector_cells, chunks, bands};

}  // namespace kernels
}  // namespace gblas::detail
