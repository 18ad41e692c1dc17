#include "gblas/level2.hpp"
#include "ours/calls.hpp"

namespace bench {
namespace {

template <class T>
call level2(gblas::queue& q, const blas_case& job) {
  constexpr structure general = structure::general, symmetric = structure::symmetric,
                      hermitian = structure::hermitian, triangular = structure::triangular;
  constexpr packing banded = packing::banded, packed = packing::packed;
  constexpr double alpha = blas_case::alpha;
  const typed_operands<T> of{job};
  if (job.batch > 1) {
    ON("gemv", gemv(q, alpha, batched(of.a(d), of.a_items()), batched(of.x(d), of.x_items()), 0,
                    batched(of.y(d), of.y_items())));
  }
  ON("gemv", gemv(q, alpha, of.a(d), of.x(d), 0, of.y(d)));
  ON("gbmv", gbmv(q, alpha, of.template a<general, banded>(d), of.x(d), 0, of.y(d)));
  ON("symv", symv(q, alpha, of.template a<symmetric>(d), of.x(d), 0, of.y(d)));
  ON("trmv", trmv(q, of.template a<triangular>(d), of.y(d)));
  ON("tbmv", tbmv(q, of.template a<triangular, banded>(d), of.y(d)));
  ON("tpmv", tpmv(q, of.template a<triangular, packed>(d), of.y(d)));
  ON("trsv", trsv(q, of.template a<triangular>(d), of.y(d)));
  ON("tbsv", tbsv(q, of.template a<triangular, banded>(d), of.y(d)));
  ON("tpsv", tpsv(q, of.template a<triangular, packed>(d), of.y(d)));
  ON("syr", syr(q, alpha, of.x(d), of.template a<symmetric>(d)));
  ON("syr2", syr2(q, alpha, of.x(d), of.y(d), of.template a<symmetric>(d)));
  if constexpr (gblas::real_element<T>) {
    ON("sbmv", sbmv(q, alpha, of.template a<symmetric, banded>(d), of.x(d), 0, of.y(d)));
    ON("spmv", spmv(q, alpha, of.template a<symmetric, packed>(d), of.x(d), 0, of.y(d)));
    ON("ger", ger(q, alpha, of.x(d), of.y(d), of.a(d)));
    ON("spr", spr(q, alpha, of.x(d), of.template a<symmetric, packed>(d)));
    ON("spr2", spr2(q, alpha, of.x(d), of.y(d), of.template a<symmetric, packed>(d)));
  } else {
    ON("hemv", hemv(q, alpha, of.template a<hermitian>(d), of.x(d), 0, of.y(d)));
    ON("hbmv", hbmv(q, alpha, of.template a<hermitian, banded>(d), of.x(d), 0, of.y(d)));
    ON("hpmv", hpmv(q, alpha, of.template a<hermitian, packed>(d), of.x(d), 0, of.y(d)));
    ON("geru", geru(q, alpha, of.x(d), of.y(d), of.a(d)));
    ON("gerc", gerc(q, alpha, of.x(d), of.y(d), of.a(d)));
    ON("her", her(q, alpha, of.x(d), of.template a<hermitian>(d)));
    ON("hpr", hpr(q, alpha, of.x(d), of.template a<hermitian, packed>(d)));
    ON("her2", her2(q, alpha, of.x(d), of.y(d), of.template a<hermitian>(d)));
    ON("hpr2", hpr2(q, alpha, of.x(d), of.y(d), of.template a<hermitian, packed>(d)));
  }
  return {};
}

}  // namespace

call level2_on_gblas(gblas::queue& q, const blas_case& job) {
  return with_type(job.type, [&]<class T>(T) { return level2<T>(q, job); });
}

}  // namespace bench
