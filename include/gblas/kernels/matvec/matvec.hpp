#pragma once

#include "gblas/kernels/common/formula.hpp"
#include "gblas/kernels/common/meeting.hpp"
#include "gblas/kernels/common/streaming.hpp"
#include "gblas/kernels/matvec/cache_policy.hpp"

// Products of a column-major band and a vector. A sum is cut into splits, each of which leaves a partial sum
// in a slot of its own. The slots are added in order: by the last of their groups to end if the job `meets`,
// else by matvec_finish. With no slots a kernel writes y itself.

namespace gblas::detail {

/// What the last kernel adds for a diagonal that the others left out.
GBLAS_SHARED_ENUM(diagonal_term, no_diagonal, unit_diagonal, stored_diagonal, real_diagonal);

GBLAS_SHARED_ENUM(matvec_constant, columns_per_slice = 4, team_lanes = 32, whole_share = 1024);
inline constexpr int columns_per_slice = static_cast<int>(matvec_constant::columns_per_slice);
inline constexpr int team_lanes = static_cast<int>(matvec_constant::team_lanes);
inline constexpr int whole_share = static_cast<int>(matvec_constant::whole_share);

GBLAS_SHARED_STRUCT(matvec_key, {
  int loads = 1;
  detail::meeting meeting{};
  int has_cache_policy = 0;
  /// It takes a matvec_ending, a bias and any formula after its other arguments.
  int is_fused = 0;
});

/// What gemv does to an element after its product. `bias_format` is `raw` for no bias.
GBLAS_SHARED_STRUCT(matvec_ending, {
  i64 bias_offset = 0;
  i64 bias_stride = 0;
  i32 bias_format = 0;
  i32 conjugates_bias = 0;
  i32 activation = 0;
  i32 has_float_y = 0;
});

/// conj(A) x is found as conj(A conj(x)), which costs nothing per element. `kept_share` of A is to stay in
/// the cache.
GBLAS_SHARED_STRUCT(matvec_job, {
  band_argument a{};
  vector_argument x{};
  vector_argument y{};
  coefficient_argument alpha{};
  coefficient_argument beta{};
  i64 first_item = 0;
  i64 first_output = 0;
  i64 outputs = 0;
  i64 first_term = 0;
  i64 end_term = 0;
  i64 span = 0;
  i32 slots = 0;
  i32 first_slot = 0;
  i32 blocks = 1;
  i32 splits = 1;
  i32 lane_bits = 0;
  i32 team_mask = 0;
  i32 is_conjugated = 0;
  i32 diagonal = 0;
  i32 sums_across = 0;
  i32 sums_down = 0;
  i32 is_aligned = 0;
  i32 meets = 0;
  i64 kept_share = whole_share;
});

namespace kernels {

inline constexpr std::string_view matvec_common = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
#if IS_FUSED
#define ENDING_PARAMETERS , const matvec_ending ending, __global const void* bias FORMULA_PARAMETERS
#else
#define ENDING_PARAMETERS
#endif

#define MATVEC_PARAMETERS                                                                               \
  const matvec_job job, __global const input_element* restrict a, __global const input_element* x,      \
      __global input_element* y, __global const real* alphas, __global const real* betas,               \
      __global const long* lists, __global scalar* partials, __global uint* counters ENDING_PARAMETERS

#define BITS_BELOW(power) (31 - (int)clz((uint)(power)))
// As many loads of single elements as fit the registers of LOADS chunks, with a factor each.
#define CELL_LOADS (WIDTH > 2 ? MIN(2 * LOADS, 16) : LOADS)

// A group's share of the job.
typedef struct {
  int block;
  int split;
  long nth_item;
  ulong policy;
  scalar alpha;
  scalar beta;
  __global const input_element* a;
  __global const input_element* x;
  __global input_element* y;
  __global scalar* partials;
#if IS_FUSED
  const matvec_ending* ending;
  __global const void* bias;
  __global float* float_y;
#if HAS_FORMULA
  formula_site site;
#endif
#endif
} share;

INLINE void open_share(share* s, const matvec_job* job, __global const input_element* a, __global const input_element* x,
                       __global input_element* y, __global const real* alphas, __global const real* betas,
                       __global const long* lists, __global scalar* partials) {
  const uint group = get_group_id(0);
  // Divisions would show in a short call's time.
  const uint turn = group < job->blocks ? 0 : group / job->blocks;
  s->nth_item = turn < job->splits ? 0 : turn / job->splits;
  s->block = group - turn * job->blocks;
  s->split = turn - s->nth_item * job->splits;
  s->policy = policy_of(job);
  const long item = job->first_item + s->nth_item;
  s->alpha = read_coefficient(&job->alpha, alphas, item);
  s->beta = read_coefficient(&job->beta, betas, item);
  s->a = a + item_offset(&job->a.where, lists, item);
  // Each buffer adds to a launch's time, so x is null if it is y's.
  s->x = (x != 0 ? x : y) + item_offset(&job->x.where, lists, item);
  s->y = y + item_offset(&job->y.where, lists, item);
#if IS_FUSED
  s->float_y = (__global float*)y + item_offset(&job->y.where, lists, item);
#endif
  s->partials = partials + (s->nth_item * job->slots + job->first_slot) * job->outputs;
}
#if !IS_FUSED
#define OPEN_ENDING(s)
#elif HAS_FORMULA
#define OPEN_ENDING(s) s.ending = &ending, s.bias = bias, OPEN_SITE(s.site, job.first_item + s.nth_item, 0, 0)
#else
#define OPEN_ENDING(s) s.ending = &ending, s.bias = bias
#endif

#define OPEN_SHARE(s)                                                                              \
  open_share(&s, &job, a, x, y, alphas, betas, lists, PLACE_OF_PARTS(scalar, partials, counters)); \
  OPEN_ENDING(s)

INLINE scalar read_x(const matvec_job* job, const share* s, const long index) {
  return conjugate_if(job->is_conjugated, read_element(s->x, &job->x, index));
}

#if IS_FUSED
INLINE scalar bias_at(const share* s, const long index) {
  const long cell = s->ending->bias_offset + index * s->ending->bias_stride;
#if SUM_FORMAT == F32
  if (IS_NARROW(s->ending->bias_format)) return widen_from(s->ending->bias_format, ((__global const ushort*)s->bias)[cell]);
#endif
  return conjugate_if(s->ending->conjugates_bias, ((__global const scalar*)s->bias)[cell]);
}

INLINE void store_y(const matvec_job* job, const share* s, const long index, const scalar sum) {
  const bool has_product = !equals(s->alpha, 0);
  const bool has_bias = s->ending->bias_format != RAW;
  if (!HAS_FORMULA && !has_bias && !s->ending->activation && !has_product && equals(s->beta, 1)) return;
  const bool has_float_y = IS_NARROW(INPUT_FORMAT) && s->ending->has_float_y;
  __global float* const float_cell = s->float_y + index * job->y.where.ld;
  scalar result = has_product ? scaled(s->alpha, sum) : ZERO;
  if (!equals(s->beta, 0)) result += scaled(s->beta, has_float_y ? make_scalar(*float_cell, 0) : read_element(s->y, &job->y, index));
  if (has_bias) result += bias_at(s, index);
  result = activate(s->ending->activation, result);
#if HAS_FORMULA
  result = formula_at(&s->site, result, index, 0);
#endif
  if (has_float_y) {
    *float_cell = real_part(result);
  } else {
    s->y[index * job->y.where.ld] = cell_of(result, job->y.is_conjugated);
  }
}
#else
INLINE void store_y(const matvec_job* job, const share* s, const long index, const scalar sum) {
  const bool has_product = !equals(s->alpha, 0);
  if (!has_product && equals(s->beta, 1)) return;
  scalar result = has_product ? scaled(s->alpha, sum) : ZERO;
  if (!equals(s->beta, 0)) result += scaled(s->beta, read_element(s->y, &job->y, index));
  s->y[index * job->y.where.ld] = cell_of(result, job->y.is_conjugated);
}
#endif

// The term of a diagonal that the band leaves out.
INLINE scalar diagonal_product(const matvec_job* job, const share* s, const long index) {
  if (job->diagonal == NO_DIAGONAL) return ZERO;
  const scalar factor = read_element(s->x, &job->x, index);
  const scalar entry =
      job->diagonal == UNIT_DIAGONAL ? ONE : value_of(s->a[column_start(&job->a, index) + index], job->is_conjugated);
  return job->diagonal == STORED_DIAGONAL ? multiply(entry, factor) : real_part(entry) * factor;
}

// `output` counts from the job's first.
INLINE void emit(const matvec_job* job, const share* s, const long output, const scalar raw_sum) {
  if (output >= job->outputs) return;
  const scalar sum = conjugate_if(job->is_conjugated, raw_sum);
  if (job->slots == 0) {
    store_y(job, s, job->first_output + output, sum);
  } else {
    s->partials[s->split * job->outputs + output] = sum;
  }
}

// Every `step`-th term of a row or a column, from `term` on. Those from `first` to `end` terms further on are stored.
INLINE scalar sum_line(const matvec_job* job, const share* s, const bool is_column, const long line, const long term,
                       const int step, const int first, const int end, const bool conjugates_x) {
  __global const input_element* cell = s->a + (is_column ? column_start(&job->a, line) + term : column_start(&job->a, term) + line);
  __global const input_element* x = s->x + term * job->x.where.ld;
  long cell_step = is_column ? step : column_step(&job->a, term, step);
  scalar sum = ZERO;
  _Pragma("unroll 1") for (int start = 0; start < end; start += step * CELL_LOADS) {
    input_element entries[CELL_LOADS];
    input_element from_x[CELL_LOADS];
    EACH(load, CELL_LOADS) {
      const bool is_stored = lies_in(start + load * step, first, end);
      entries[load] = load_entry(cell, is_stored, s->policy);
      from_x[load] = is_stored ? *x : (input_element)0;
      cell += cell_step;
      cell_step += is_column ? 0 : step_growth(&job->a, step);
      x += step * job->x.where.ld;
    }
    end_loads();
    EACH(load, CELL_LOADS) {
      sum = multiply_add(input_widen(entries[load]), value_of(from_x[load], conjugates_x != job->x.is_conjugated), sum);
    }
  }
  return sum;
}

// In each of `rows` rows of GROUP_SIZE sums, adds those whose places are equal modulo `kept`.
INLINE void fold(__local scalar* sums, const int most_rows, const int rows, const int kept) {
  const int id = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll 1") for (int distance = GROUP_SIZE / 2; distance >= kept; distance /= 2) {
    if (id < distance) {
      EACH(row, most_rows) if (row < rows) sums[row * GROUP_SIZE + id] += sums[row * GROUP_SIZE + id + distance];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#define SLOTS_AT_ONCE (IS_DOUBLE ? 8 : 16)

// Adds the slots and the diagonal's term of an output for each lane, up to `end`, and writes y, which may be x.
INLINE void finish_outputs(const matvec_job* job, const share* s, __local scalar* shared, const long first, const long end,
                           const int lane_bits) {
  const int id = get_local_id(0);
  const int lanes = 1 << lane_bits;
  const int slices = GROUP_SIZE >> lane_bits;
  const long output = first + (id & (lanes - 1));
  const bool has_product = output < end && !equals(s->alpha, 0);
  scalar sum = ZERO;
  _Pragma("unroll 1") for (int start = id >> lane_bits; has_product && start < job->slots; start += SLOTS_AT_ONCE * slices) {
    scalar some = ZERO;
    EACH(turn, SLOTS_AT_ONCE) {
      const int slot = start + turn * slices;
      some += slot < job->slots ? s->partials[slot * job->outputs + output] : ZERO;
    }
    sum += some;
  }
  shared[id] = sum;
  fold(shared, 1, 1, lanes);
  const long index = job->first_output + output;
  if (id < lanes && output < end) store_y(job, s, index, has_product ? shared[id] + diagonal_product(job, s, index) : ZERO);
}
)"sv;

inline constexpr std::string_view matvec_finish = GBLAS_FRAGMENT("matvec/matvec.hpp") R"(
KERNEL(GROUP_SIZE) matvec_finish(MATVEC_PARAMETERS) {
  share s;
  OPEN_SHARE(s);
  __local scalar shared[GROUP_SIZE];
  finish_outputs(&job, &s, shared, (long)s.block << job.lane_bits, job.outputs, job.lane_bits);
}
)"sv;

inline constexpr fragment matvec_fusion[]{"\n#if IS_FUSED\n"sv, shared<matvec_ending>, formulas, end_if};

inline constexpr fragment matvec_prelude[]{
    band_prelude,       meetings,     shared<diagonal_term>, shared<matvec_constant>,
    shared<matvec_job>, cache_policy, matvec_fusion,         matvec_common};

inline constexpr fragment matvec_finish_code[]{matvec_prelude, matvec_finish};
inline constexpr kernel<band_key, matvec_key> matvec_finish_kernel{"matvec_finish", matvec_finish_code};

}  // namespace kernels
}  // namespace gblas::detail
