#include <array>

#include "check_output.hpp"
#include "streaming_cases.hpp"

namespace test {
namespace {

using gblas::detail::widest;
using gblas::detail::with_type;

expectation blend(element_format format, number alpha, const host_matrix& x, number beta,
                  const host_matrix& y) {
  return expect_product(format, alpha, x, host_matrix::Ones(1, 1), beta, y);
}

/// Often all at the same odd offset, so that a kernel peels the first elements and then loads chunks.
class vector_maker {
 public:
  explicit vector_maker(const random_call& call)
      : call_(call), size_(call.size()), is_alike_(call.engine() % 2 == 0) {}

  test_vector operator()(values fill = values::uniform) const {
    if (!is_alike_) return call_.vector(size_, fill);
    return {call_.q, call_.format, size_, 1, {.conjugated = call_.engine() % 3 == 0, .offset = size_ % 5},
            fill,    call_.engine};
  }

 private:
  const random_call& call_;
  int64_t size_;
  bool is_alike_;
};

void check_batched_axpy(const random_call& call) {
  const int64_t size = call.size() / 8;
  const auto count = static_cast<int64_t>(call.engine() % 20);
  const bool shares_x = call.engine() % 3 == 0;
  const test_vector x = call.vector(size, values::uniform, shares_x ? 1 : count);
  test_vector y = call.vector(size, values::uniform, count);
  std::vector<double> alphas;
  std::vector<expectation> expected;
  for (int64_t item = 0; item < count; ++item) {
    alphas.push_back(static_cast<double>(item) / 2);
    expected.push_back(blend(call.format, alphas.back(), x.item(shares_x ? 0 : item), 1, y.item(item)));
  }
  with_type(call.format,
            [&]<class T>(T) { axpy(call.q, gblas::per_item(alphas), x.batch<T>(), y.batch<T>()); });
  CHECK(y.fetch(call.q));
  for (std::size_t item = 0; item < expected.size(); ++item)
    CHECK(first_mismatch(expected[item], y.item(static_cast<int64_t>(item)), call.format, false) ==
          no_mismatch);
}

void check_exchange(const random_call& call, int routine) {
  const vector_maker make{call};
  test_vector x = make();
  test_vector y = make();
  const test_coefficient c{call.q, call.format, call.engine, true};
  const test_coefficient s{call.q, call.format, call.engine};
  // By columns, as rotm's parameters are.
  std::array<number, 4> h{0, 1, 1, 0};
  with_type(call.format, [&]<class T>(T) {
    if (routine == 0) return swap(call.q, x.view<T>(), y.view<T>());
    if constexpr (gblas::real_element<T>) {
      if (routine == 2) {
        const std::array<std::array<number, 4>, 4> by_flag{
            {{1, 0, 0, 1}, {2, 3, 4, 5}, {1, 3, 4, 1}, {2, -1, 1, 5}}};
        using real = gblas::compute_t<T>;
        const auto flag = call.engine() % 4;
        h = by_flag[flag];
        gblas::vector<real> param{call.q, 5};
        upload(call.q, std::array<real, 5>{static_cast<real>(flag) - 2, 2, 3, 4, 5}, reversed(param));
        return rotm(call.q, x.view<T>(), y.view<T>(), reversed(param));
      }
    }
    h = {c.value(), -std::conj(s.value()), s.value(), c.value()};
    rot(call.q, x.view<T>(), y.view<T>(), c.as<gblas::real_t<T>>(), s.as<T>());
  });
  const expectation new_y = blend(call.format, h[1], x.item(), h[3], y.item());
  check_output(call.q, call.format, x, blend(call.format, h[0], x.item(), h[2], y.item()), routine == 0);
  check_output(call.q, call.format, y, new_y, routine == 0);
}

/// Returns the value, or by turns leaves it on the device first.
template <class Value, class Routine>
number either_form(const random_call& call, Routine routine) {
  if (call.engine() % 2 == 0) return widest(routine());
  gblas::vector<Value> cells{call.q, 2};
  const gblas::scalar_view<Value> result{cells.storage(), 1};
  routine(result);
  return widest(download(call.q, result));
}

int64_t first_largest(const Eigen::MatrixXd& measures) {
  int64_t found = measures.size() > 0 ? 0 : -1;
  for (int64_t index = 1; index < measures.size(); ++index)
    found = measures(index) > measures(found) ? index : found;
  return found;
}

void check_search(const random_call& call, int routine) {
  // Sums of small integers are exact, and tie often.
  const test_vector x = call.vector(call.size(), facts_of(call.format).is_complex || call.engine() % 3 == 0
                                                     ? values::small_integers
                                                     : values::uniform);
  const host_matrix host = x.item();
  const bool is_signed = routine >= 2 && !facts_of(call.format).is_complex;
  const bool is_least = routine % 2 == 1;
  const Eigen::MatrixXd measures =
      is_signed ? Eigen::MatrixXd{host.real()} : host.real().cwiseAbs() + host.imag().cwiseAbs();
  const number found = with_type(call.format, [&]<class T>(T) {
    return either_form<int64_t>(call, [&](auto... result) {
      if constexpr (gblas::real_element<T>) {
        if (is_signed)
          return is_least ? imin(call.q, x.view<T>(), result...) : imax(call.q, x.view<T>(), result...);
      }
      return is_least ? iamin(call.q, x.view<T>(), result...) : iamax(call.q, x.view<T>(), result...);
    });
  });
  CHECK(static_cast<int64_t>(found.real()) == first_largest(is_least ? -measures : measures));
}

}  // namespace

void check_elementwise(const random_call& call, int routine) {
  if (routine == 6) return check_batched_axpy(call);
  if (routine > 6) return check_exchange(call, routine - 7);
  const test_coefficient alpha{call.q, call.format, call.engine};
  const test_coefficient beta{call.q, call.format, call.engine};
  // Each of copy, fill, scal, axpy, axpby and had is z = a * terms + b * z.
  const number a = routine == 0 ? 1 : routine == 2 ? 0 : alpha.value();
  const number b = routine < 2 ? 0 : routine == 3 ? 1 : beta.value();
  const vector_maker make{call};
  const test_vector x = make(a == 0.0 ? values::not_a_number : values::uniform);
  const test_vector y = make();
  test_vector z = make(b == 0.0 && routine != 2 ? values::not_a_number : values::uniform);
  host_matrix terms = x.item();
  if (routine == 1) terms.setOnes();
  if (routine == 5) terms = terms.cwiseProduct(y.item());

  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    if (routine == 0) copy(q, x.view<const T>(), z.view<T>());
    if (routine == 1) fill(q, alpha.as<T>(), z.view<T>());
    if (routine == 2) scal(q, beta.as<T>(), z.view<T>());
    if (routine == 3) axpy(q, alpha.as<T>(), x.view<T>(), z.view<T>());
    if (routine == 4) axpby(q, alpha.as<T>(), x.view<T>(), beta.as<T>(), z.view<T>());
    if (routine == 5) had(q, alpha.as<T>(), x.view<T>(), y.view<T>(), beta.as<T>(), z.view<T>());
  });
  if (a == 0.0 && b == 1.0) return check_untouched(q, z);
  check_output(q, call.format, z, blend(call.format, a, terms, b, z.item()), routine < 2);
}

void check_reduction(const random_call& call, int routine) {
  if (routine >= 5) return check_search(call, routine - 5);
  const bool is_exact = routine != 4 && call.engine() % 2 == 0;
  const vector_maker make{call};
  const test_vector x = make(is_exact ? values::small_integers : values::uniform);
  const test_vector y = make(is_exact ? values::small_integers : values::uniform);
  gblas::queue& q = call.q;
  const number found = with_type(call.format, [&]<class T>(T) {
    const gblas::vector_view<T> u = x.view<T>();
    using sum_type = gblas::compute_t<T>;
    if (routine == 0)
      return either_form<sum_type>(call, [&](auto... result) { return dotu(q, u, y.view<T>(), result...); });
    if (routine == 1)
      return either_form<sum_type>(call, [&](auto... result) { return dotc(q, u, y.view<T>(), result...); });
    if (routine == 2)
      return either_form<sum_type>(call, [&](auto... result) { return sum(q, u, result...); });
    return either_form<gblas::real_t<T>>(
        call, [&](auto... result) { return routine == 3 ? asum(q, u, result...) : nrm2(q, u, result...); });
  });

  host_matrix left = x.item().transpose();
  host_matrix right = routine == 4 ? x.item() : y.item();
  if (routine == 1 || routine == 4) left = left.conjugate().eval();
  if (routine == 2 || routine == 3) right.setOnes();
  if (routine == 3) left = (left.real().cwiseAbs() + left.imag().cwiseAbs()).cast<number>().eval();
  expectation expected = expect_product(call.format, 1, left, right, 0, host_matrix::Zero(1, 1));
  if (routine == 4) {
    expected.exact(0) = std::sqrt(expected.exact(0).real());
    expected.magnitude(0) = std::sqrt(expected.magnitude(0));
  }
  const element_format sums = facts_of(call.format).bytes == 2 ? element_format::f32 : call.format;
  CHECK(first_mismatch(expected, host_matrix::Constant(1, 1, found), sums, is_exact) == no_mismatch);
}

}  // namespace test
