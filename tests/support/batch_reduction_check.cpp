#include "array_cases.hpp"

namespace test {
namespace {

using gblas::detail::with_type;

element_format real_format_of(element_format format) {
  return facts_of(format).needs_fp64 ? element_format::f64 : element_format::f32;
}

/// For results that are sums of terms of one sign.
expectation expect_sizes(const Eigen::VectorXd& sizes) {
  return expect_scaled(element_format::f64, 1, sizes.cast<number>());
}

test_vector results_for(const random_call& call, element_format format, int64_t count) {
  storage how = random_storage(call.engine);
  how.conjugated = false;
  return {call.q, format, count, 1, how, values::not_a_number, call.engine};
}

}  // namespace

void check_batch_reduction(const random_call& call, int routine) {
  enum { dots, sums, norms, absolute_sums, searches };
  const int64_t size = call.size(), count = call.engine() % 2 == 0 ? call.size() % 300 : call.size() % 7;
  // Small integers have many ties.
  const values fill = routine == searches ? values::small_integers : values::uniform;
  const test_matrix a = call.matrix(size, count, fill), b = call.matrix(size, count, fill);
  const test_vector items = call.vector(size, fill, count);
  const auto way = call.engine() % 3;
  const bool shares_y = count > 0 && call.engine() % 3 == 0;
  host_matrix x = a.item(), y = shares_y ? b.item().col(0).replicate(1, count) : b.item();
  for (int64_t item = 0; way == 2 && item < count; ++item) x.col(item) = items.item(item);
  INFO(count << " of " << size << ", way " << way);

  const element_format output = routine <= sums ? sum_format_of(call.format) : real_format_of(call.format);
  test_vector results = results_for(call, output, count);
  gblas::vector<int64_t> indices{call.q, count};
  with_type(call.format, [&]<class T>(T) {
    const auto xs = way == 0   ? columns(a.view<T>())
                    : way == 1 ? rows(transposed(a.view<T>()))
                               : items.batch<T>();
    const auto totals = results.view<gblas::compute_t<T>>();
    if (routine == dots)
      shares_y ? dotc(call.q, xs, b.view<T>().col(0), totals)
               : dotc(call.q, xs, columns(b.view<const T>()), totals);
    if (routine == sums) sum(call.q, xs, totals);
    if (routine == norms) nrm2(call.q, xs, results.view<gblas::real_t<T>>());
    if (routine == absolute_sums) asum(call.q, xs, results.view<gblas::real_t<T>>());
    if (routine == searches) iamax(call.q, xs, indices);
  });

  const Eigen::MatrixXd sizes = x.real().cwiseAbs() + x.imag().cwiseAbs();
  if (routine == searches) {
    std::vector<int64_t> expected(static_cast<std::size_t>(count), -1);
    for (int64_t item = 0; size > 0 && item < count; ++item)
      expected[static_cast<std::size_t>(item)] =
          std::max_element(&sizes(0, item), &sizes(0, item) + size) - &sizes(0, item);
    CHECK(download(call.q, indices) == expected);
    return;
  }
  check_items(call.q, output, results, 1, [&](int64_t, const host_matrix&) {
    const host_matrix terms = routine == dots    ? x.conjugate().cwiseProduct(y)
                              : routine == sums  ? x
                              : routine == norms ? x.cwiseAbs2().cast<number>()
                                                 : host_matrix{sizes.cast<number>()};
    expectation totals = expect_product(call.format, 1, terms.transpose(), host_matrix::Ones(size, 1), 0,
                                        host_matrix::Zero(count, 1));
    if (routine == norms) {
      totals.exact = totals.exact.cwiseSqrt();
      totals.magnitude = totals.magnitude.cwiseSqrt();
    }
    return totals;
  });
}

void check_lange(const random_call& call, int routine) {
  const auto kind = static_cast<gblas::norm>(routine);
  const int64_t rows = call.size(), cols = call.size(), count = random_count(call);
  const test_matrix a = call.matrix(rows, cols, values::uniform, structure::general, count);
  test_vector results = results_for(call, real_format_of(call.format), count);
  double returned = 0;
  with_type(call.format, [&]<class T>(T) {
    lange(call.q, kind, a.batch<const T>(), results.view<gblas::real_t<T>>());
    if (count == 1) returned = lange(call.q, kind, a.view<T>());
  });
  Eigen::VectorXd expected = Eigen::VectorXd::Zero(count);
  for (int64_t item = 0; rows * cols > 0 && item < count; ++item) {
    const Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic> moduli =
        a.item(item).cwiseAbs().cast<long double>();
    const std::array<long double, 4> all{moduli.colwise().sum().maxCoeff(), moduli.rowwise().sum().maxCoeff(),
                                         moduli.norm(), moduli.maxCoeff()};
    expected[item] = static_cast<double>(all.at(static_cast<std::size_t>(routine)));
  }
  check_items(call.q, real_format_of(call.format), results, 1,
              [&](int64_t, const host_matrix&) { return expect_sizes(expected); });
  if (count == 1) CHECK(returned == results.item()(0, 0).real());
}

}  // namespace test
