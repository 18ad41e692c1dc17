#include <gblas/extensions.hpp>
#include <gblas/level3.hpp>

#include "ours/calls.hpp"

namespace bench {
namespace {

template <class T>
call level3(gblas::queue& q, const blas_case& job) {
  constexpr structure symmetric = structure::symmetric, hermitian = structure::hermitian,
                      triangular = structure::triangular;
  constexpr double alpha = blas_case::alpha;
  const typed_operands<T> of{job};
  if (job.is_right_side) {
    ON("symm", symm(q, alpha, transposed(of.x_matrix(d)), transposed(of.template a<symmetric>(d)), 0,
                    transposed(of.y_matrix(d))));
    ON("trmm", trmm(q, 1, transposed(of.y_matrix(d)), transposed(of.template a<triangular>(d))));
    ON("trsm", trsm(q, 1, batched(transposed(of.y_matrix(d)), of.y_items()),
                    batched(transposed(of.template a<triangular>(d)), of.a_items())));
  }
  ON("trmm", trmm(q, 1, of.template a<triangular>(d), of.y_matrix(d)));
  ON("trsm",
     trsm(q, 1, batched(of.template a<triangular>(d), of.a_items()), batched(of.y_matrix(d), of.y_items())));
  ON("trtri", trtri(q, batched(of.template a<triangular>(d), of.a_items())));
  ON("omatcopy", omatcopy(q, alpha, of.a(d), of.y_matrix(d)));
  ON("symm", symm(q, alpha, of.template a<symmetric>(d), of.x_matrix(d), 0, of.y_matrix(d)));
  ON("syrk", syrk(q, alpha, of.x_matrix(d), 1, of.template a<symmetric>(d)));
  ON("syr2k", syr2k(q, alpha, of.x_matrix(d), of.y_matrix(d), 1, of.template a<symmetric>(d)));
  ON("gemmt", gemmt(q, alpha, of.x_matrix(d), transposed(of.y_matrix(d)), 1, of.template a<symmetric>(d)));
  if constexpr (gblas::complex_element<T>) {
    if (job.is_right_side) {
      ON("hemm", hemm(q, alpha, transposed(of.x_matrix(d)), transposed(of.template a<hermitian>(d)), 0,
                      transposed(of.y_matrix(d))));
    }
    ON("hemm", hemm(q, alpha, of.template a<hermitian>(d), of.x_matrix(d), 0, of.y_matrix(d)));
    ON("herk", herk(q, alpha, of.x_matrix(d), 1, of.template a<hermitian>(d)));
    ON("her2k", her2k(q, alpha, of.x_matrix(d), of.y_matrix(d), 1, of.template a<hermitian>(d)));
  }
  return {};
}

}  // namespace

call level3_on_gblas(gblas::queue& q, const blas_case& job) {
  return with_type(job.type, [&]<class T>(T) { return level3<T>(q, job); });
}

}  // namespace bench
