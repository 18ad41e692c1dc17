#pragma once

#include "array_cases.hpp"
#include "factor_cases.hpp"
#include "gemm_check.hpp"
#include "level3_cases.hpp"
#include "sparse_cases.hpp"

namespace test {

struct routine_group {
  gblas::kernel_family family;
  case_checker check;
  int routines;
  /// The longest side, as a multiple of the caller's.
  int scale = 1;
};

inline void check_random_gemm(const random_call& call, int routine) {
  gemm_case product = random_gemm_case(call.format, call.format, call.largest, call.engine);
  product.fill = call.spiced(values::uniform);
  // What a complex infinity gives is not specified.
  if (call.has_special_values && routine == 0 && !facts_of(call.format).is_complex)
    product.fill = values::not_all_finite;
  check_gemm(call.q, product);
}

/// One routine of many, which share few kernels.
template <case_checker Check, int Routines>
void check_any(const random_call& call, int /*routine*/) {
  Check(call, static_cast<int>(call.engine() % Routines));
}

/// Each with the family that does most of its work.
inline constexpr auto routine_groups = [] {
  using family = gblas::kernel_family;
  return std::to_array<routine_group>(
      {{family::gemm, check_random_gemm, 4},
       {family::map, check_elementwise, elementwise_routines, 20},
       {family::reduce, check_reduction, reduction_routines, 20},
       {family::matvec, check_matvec, matvec_routines, 2},
       {family::solve, check_triangular, triangular_routines, 2},
       {family::update, check_update, update_routines, 2},
       {family::copy, check_symmetric_product, symmetric_product_routines},
       {family::gemm, check_rank_update, rank_update_routines},
       {family::solve, check_triangular_matrix, triangular_matrix_routines},
       {family::copy, check_omatcopy, 1},
       {family::map, check_any<check_matrix_map, matrix_map_routines>, 1},
       {family::reduce, check_any<check_batch_reduction, batch_reduction_routines>, 1},
       {family::solve, check_factorisation, factor_routines},
       {family::window, check_window, window_routines},
       {family::sparse, check_sparse, sparse_routines, 2},
       {family::sparse, check_any<check_planned, planned_routines>, 1, 2},
       {family::sparse, check_any<check_sparse_solve, sparse_solve_routines>, 1, 2}});
}();

inline bool has_type(const routine_group& group, element_format format) {
  return (group.family != gblas::kernel_family::sparse && group.check != check_factorisation) ||
         facts_of(format).bytes > 2;
}

inline void check_every_routine(gblas::queue& q, element_format format, int64_t largest) {
  for (const routine_group& group : routine_groups) {
    if (has_type(group, format)) check_each(q, format, group.check, group.routines, 1, largest * group.scale);
  }
}

}  // namespace test
