#include "gblas/level1.hpp"
#include "ours/calls.hpp"

namespace bench {
namespace {

template <class T>
gblas::scalar_view<T> result(const arrays& data, int position = 0) {
  return gblas::scalar_view<T>{buffer_of(data[3]), position};
}

template <class T>
call level1(gblas::queue& q, const blas_case& job) {
  using sum_type = gblas::compute_t<T>;
  using real_type = gblas::real_t<T>;
  using index_type = std::uint32_t;
  constexpr double alpha = blas_case::alpha, blend = blas_case::blend, c = blas_case::cosine,
                   s = blas_case::sine;
  const typed_operands<T> of{job};
  if (job.batch > 1)
    ON("axpy", axpy(q, alpha, batched(of.x(d), of.x_items()), batched(of.y(d), of.y_items())));
  ON("copy", copy(q, of.x(d), of.y(d)));
  ON("swap", swap(q, of.x(d), of.y(d)));
  ON("fill", fill(q, alpha, of.y(d)));
  ON("scal", scal(q, alpha, of.y(d)));
  ON("axpy", axpy(q, alpha, of.x(d), of.y(d)));
  ON("axpby", axpby(q, alpha, of.x(d), blend, of.y(d)));
  ON("had", had(q, alpha, of.x(d), of.a(d).col(0), blend, of.y(d)));
  ON("rot", rot(q, of.x(d), of.y(d), c, s));
  ON("rotg",
     rotg(q, result<T>(d), result<T>(d, 1), result<gblas::detail::cosine_t<T>>(d, 6), result<T>(d, 2)));
  ON("dotu", dotu(q, of.x(d), of.y(d), result<sum_type>(d)));
  ON("dotc", dotc(q, of.x(d), of.y(d), result<sum_type>(d)));
  ON("nrm2", nrm2(q, of.x(d), result<real_type>(d)));
  ON("asum", asum(q, of.x(d), result<real_type>(d)));
  ON("sum", sum(q, of.x(d), result<sum_type>(d)));
  ON("iamax", iamax(q, of.x(d), result<index_type>(d)));
  ON("iamin", iamin(q, of.x(d), result<index_type>(d)));
  if constexpr (std::same_as<T, float>) {
    ON("dsdot", dsdot(q, of.x(d), of.y(d), result<double>(d)));
    ON("sdsdot", sdsdot(q, 0, of.x(d), of.y(d), result<float>(d)));
  }
  if constexpr (gblas::real_element<T>) {
    ON("dot", dot(q, of.x(d), of.y(d), result<sum_type>(d)));
    ON("imax", imax(q, of.x(d), result<index_type>(d)));
    ON("imin", imin(q, of.x(d), result<index_type>(d)));
    ON("rotmg", rotmg(q, result<T>(d), result<T>(d, 1), result<T>(d, 2), result<T>(d, 3),
                      gblas::vector_view<T>{buffer_of(d[3]), {.size = 5, .offset = 4}}));
    const auto param = std::make_shared<gblas::vector<sum_type>>(q, 5);
    const auto cosine = static_cast<sum_type>(c), sine = static_cast<sum_type>(s);
    upload(q, std::array<sum_type, 5>{-1, cosine, -sine, sine, cosine}, *param);
    ON("rotm", rotm(q, of.x(d), of.y(d), *param));
  }
  return {};
}

}  // namespace

call level1_on_gblas(gblas::queue& q, const blas_case& job) {
  return with_type(job.type, [&]<class T>(T) { return level1<T>(q, job); });
}

}  // namespace bench
