#include "array_cases.hpp"
#include "test_formula.hpp"

namespace test {
namespace {

using gblas::detail::with_type;

/// Often several with no gaps and one layout, which take other kernels.
test_matrix array_for(const random_call& call, int64_t rows, int64_t cols, int64_t count, values fill,
                      bool is_dense) {
  if (is_dense) return {call.q, call.format, rows, cols, count, {}, fill, call.engine};
  return call.matrix(rows, cols, fill, structure::general, count);
}

}  // namespace

void check_matrix_map(const random_call& call, int routine) {
  enum { fills, copies, scales, adds, multiplies, geams, geams_in_place, from_left, from_right, omatcopies };
  const int64_t rows = call.size(), cols = call.size(), count = random_count(call);
  const int64_t a_count = call.engine() % 3 == 0 ? 1 : count;
  const test_coefficient alpha{call.q, call.format, call.engine}, beta{call.q, call.format, call.engine};
  const bool reads_c = routine == scales || routine == adds || routine == geams_in_place;
  const bool blends_c = routine == multiplies || routine == from_left || routine == from_right;
  const bool is_dense = call.engine() % 4 == 0;
  const test_matrix a = array_for(call, rows, cols, a_count,
                                  routine == copies ? values::uniform : random_call::behind(alpha), is_dense);
  const test_matrix b =
      array_for(call, rows, cols, count, random_call::behind(routine == geams ? beta : alpha), is_dense);
  const test_vector d = call.vector(routine == from_left ? rows : cols, random_call::behind(alpha), a_count);
  test_matrix c = array_for(call, rows, cols, count,
                            reads_c    ? values::uniform
                            : blends_c ? random_call::behind(beta)
                                       : values::not_a_number,
                            is_dense);
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    const auto [first, second, x, y, z] =
        std::tuple{alpha.as<T>(), beta.as<T>(), a.batch<const T>(), b.batch<T>(), c.batch<T>()};
    if (routine == fills) fill(q, first, z);
    if (routine == copies) copy(q, x, z);
    if (routine == scales) scal(q, first, z);
    if (routine == adds) axpy(q, first, x, z);
    if (routine == multiplies) had(q, first, x, y, second, z);
    if (routine == geams) geam(q, first, x, second, y, z);
    if (routine == geams_in_place) geam(q, second, z, first, x, z);
    if (routine == from_left) gemm(q, first, diagonal_matrix(d.batch<T>()), y, second, z);
    if (routine == from_right) gemm(q, first, y, diagonal_matrix(d.batch<const T>()), second, z);
    if (routine == omatcopies) omatcopy(q, first, x, z);
  });

  check_items(q, call.format, c, count, [&](int64_t item, const host_matrix& old) {
    const int64_t shared = a_count == 1 ? 0 : item;
    host_matrix term = a.item(shared);
    if (routine == fills) term.setOnes();
    if (routine == scales) term = old;
    if (routine == multiplies) term = term.cwiseProduct(b.item(item));
    if (routine == from_left) term = d.item(shared).replicate(1, cols).cwiseProduct(b.item(item));
    if (routine == from_right)
      term = d.item(shared).transpose().replicate(rows, 1).cwiseProduct(b.item(item));
    expectation sum = expect_scaled(call.format, routine == copies ? 1 : alpha.value(), term);
    if (routine == adds) sum.add(old);
    if (routine > adds && routine < omatcopies && beta.value() != 0.0)
      sum.add(beta.value() * (routine == geams ? b.item(item) : old));
    return sum;
  });
}

void check_transform(const random_call& call, int /*routine*/) {
  const int64_t rows = call.size(), cols = call.size(), count = random_count(call);
  const bool is_in_place = call.engine() % 4 == 0;
  const test_matrix x = array_for(call, rows, cols, count, values::uniform, false);
  const test_formula function{call.q,          call.format, rows, cols, count, random_storage(call.engine),
                              values::uniform, call.engine};
  test_matrix y =
      array_for(call, rows, cols, count, is_in_place ? values::uniform : values::not_a_number, false);
  with_type(call.format, [&]<class T>(T) {
    transform(call.q, function.bound<T>(), (is_in_place ? y : x).batch<const T>(), y.batch<T>());
  });
  check_items(call.q, call.format, y, count, [&](int64_t item, const host_matrix& old) {
    expectation value = expect_scaled(call.format, 1, is_in_place ? old : x.item(item));
    function.apply(value, item);
    return value;
  });
}

void check_batched_update(const random_call& call, int routine) {
  const bool is_hermitian = routine >= 2;
  const int64_t n = call.size(), k = call.size(), count = random_count(call);
  const int64_t b_count = call.engine() % 3 == 0 ? 1 : count;
  const test_coefficient beta{call.q, call.format, call.engine, true};
  const test_matrix a = call.matrix(n, k, values::uniform, structure::general, count);
  const test_matrix b = call.matrix(n, k, values::uniform, structure::general, b_count);
  test_matrix c = call.matrix(n, n, random_call::behind(beta),
                              is_hermitian ? structure::hermitian : structure::symmetric, count);
  const auto alpha_of = [&](int64_t item) {
    return number{static_cast<double>(item) + 0.5,
                  facts_of(call.format).is_complex && routine != 2 ? 0.25 : 0};
  };
  gblas::queue& q = call.q;
  with_type(call.format, [&]<class T>(T) {
    using real = gblas::real_t<T>;
    const auto alphas = [&]<class Number>(Number) {
      std::vector<Number> all(static_cast<std::size_t>(count));
      for (std::size_t item = 0; item < all.size(); ++item)
        all[item] = gblas::detail::converted_to<Number>(alpha_of(static_cast<int64_t>(item)));
      return gblas::per_item(all);
    };
    const gblas::compute_t<T> any{};
    const auto [u, v] = std::pair{a.batch<const T>(), b.batch<T>()};
    if (is_hermitian) {
      const auto triangles = c.batch_of(c.structured<T, structure::hermitian>());
      routine == 2 ? herk(q, alphas(real{}), u, beta.as<real>(), triangles)
                   : her2k(q, alphas(any), u, v, beta.as<real>(), triangles);
    } else {
      const auto triangles = c.batch_of(c.structured<T, structure::symmetric>());
      const real given = static_cast<real>(beta.value().real());
      routine == 0 ? syrk(q, alphas(any), u, given, triangles)
                   : syr2k(q, alphas(any), u, v, given, triangles);
    }
  });
  check_items(q, call.format, c, count, [&](int64_t item, const host_matrix& old) {
    const auto turned = [&](const host_matrix& x) {
      return is_hermitian ? host_matrix{x.adjoint()} : host_matrix{x.transpose()};
    };
    const host_matrix left = a.item(item), right = routine % 2 == 0 ? left : b.item(b_count == 1 ? 0 : item);
    expectation sum = expect_product(call.format, alpha_of(item), left, turned(right), beta.value(), old);
    if (routine % 2 == 0) return sum;
    const expectation second = expect_product(
        call.format, is_hermitian ? std::conj(alpha_of(item)) : alpha_of(item), right, turned(left), 0, old);
    sum.exact += second.exact;
    sum.magnitude += second.magnitude;
    return sum;
  });
}

void check_fused_gemv(const random_call& call, int routine) {
  const bool has_formula = routine == 2;
  const element_format output = routine == 1 ? sum_format_of(call.format) : call.format;
  const int64_t m = call.size(), n = call.size(), count = random_count(call);
  const test_coefficient alpha{call.q, call.format, call.engine}, beta{call.q, call.format, call.engine};
  const test_matrix a = call.matrix(m, n, random_call::behind(alpha), structure::general, count);
  const test_vector x = call.vector(n, random_call::behind(alpha), count);
  const test_vector bias = call.vector(m), gates = call.vector(m, values::uniform, count);
  test_vector y{call.q,     output, m, count, random_storage(call.engine), random_call::behind(beta),
                call.engine};
  const auto function =
      static_cast<gblas::activation>(facts_of(call.format).is_complex ? 0 : call.engine() % 5);
  with_type(call.format, [&]<class T>(T) {
    static const gblas::formula gated{"multiply(value, in0) * (real)(row % 3 + col + item + 1)"};
    const auto into = [&]<class Output>(Output) {
      gemv(call.q, alpha.as<T>(), a.batch<T>(), x.batch<const T>(), beta.as<T>(), y.batch<Output>(),
           {bias.view<T>(), function, has_formula ? gated.of(gates.batch<T>()) : gblas::bound_formula{}});
    };
    routine == 1 ? into(gblas::compute_t<T>{}) : into(T{});
  });
  check_items(call.q, output, y, count, [&](int64_t item, const host_matrix& old) {
    expectation sum =
        expect_product(call.format, alpha.value(), a.item(item), x.item(item), beta.value(), old);
    sum.add(bias.item());
    sum.activate(function);
    const auto weight = [&](int64_t row, int64_t) { return number{static_cast<double>(row % 3 + item + 1)}; };
    if (has_formula) sum.multiply(gates.item(item).cwiseProduct(host_matrix::NullaryExpr(m, 1, weight)));
    return sum;
  });
}

void check_gemm_list(const random_call& call, int routine) {
  struct product {
    std::size_t store;
    int64_t m, n, k, first;
  };
  const auto below = [&](int64_t bound) {
    return static_cast<int64_t>(call.engine() % static_cast<unsigned>(bound));
  };
  // The products of a store are blocks on its matrices' diagonals. Often all their lines start on 16 bytes.
  const int64_t unit = below(3) == 0 ? 1 : 8;
  const std::size_t stores = routine == 1 ? 3 : 1;
  std::vector<product> products(static_cast<std::size_t>(below(9)));
  std::vector<int64_t> sides(stores);
  for (product& one : products) {
    one = {call.engine() % stores, call.size(), call.size(), call.size(), 0};
    one.first = sides[one.store];
    sides[one.store] += gblas::detail::round_up(std::max({one.m, one.n, one.k}), unit);
  }
  const test_coefficient beta{call.q, call.format, call.engine};
  std::vector<test_matrix> a, b, c;
  for (const int64_t side : sides) {
    for (std::vector<test_matrix>* kind : {&a, &b, &c}) {
      const storage how{static_cast<gblas::layout>(below(2)), below(3) == 0, unit * below(3)};
      kind->emplace_back(call.q, call.format, side, side, 1, how, values::uniform, call.engine);
    }
  }
  const bool has_formula = below(3) == 0;
  with_type(call.format, [&]<class T>(T) {
    std::vector<gblas::matrix_view<const T>> as, bs;
    std::vector<gblas::matrix_view<T>> cs;
    std::vector<double> alphas;
    for (const auto& [store, m, n, k, first] : products) {
      as.push_back(a[store].template view<const T>().block(first, first, m, k));
      bs.push_back(b[store].template view<const T>().block(first, first, k, n));
      cs.push_back(c[store].template view<T>().block(first, first, m, n));
      alphas.push_back(static_cast<double>(alphas.size()) - 2);
    }
    static const gblas::formula by_place{"value * (real)((row + 2 * col + item) % 3)"};
    gemm(call.q, gblas::per_item(alphas), as, bs, beta.as<T>(), cs,
         {.epilogue = has_formula ? by_place.of() : gblas::bound_formula{}});
  });

  for (std::size_t store = 0; store < stores; ++store) {
    const host_matrix left = a[store].item(), right = b[store].item();
    check_items(call.q, call.format, c[store], 1, [&](int64_t, const host_matrix& old) {
      expectation all = expect_scaled(call.format, 1, old);
      for (int64_t item = 0; item < std::ssize(products); ++item) {
        const auto [own_store, m, n, k, first] = products[static_cast<std::size_t>(item)];
        if (own_store != store) continue;
        expectation one =
            expect_product(call.format, static_cast<double>(item - 2), left.block(first, first, m, k),
                           right.block(first, first, k, n), beta.value(), old.block(first, first, m, n));
        const auto weight = [&](int64_t row, int64_t col) {
          return number{static_cast<double>((row + 2 * col + item) % 3)};
        };
        if (has_formula) one.multiply(host_matrix::NullaryExpr(m, n, weight));
        all.exact.block(first, first, m, n) = one.exact;
        all.magnitude.block(first, first, m, n) = one.magnitude;
      }
      return all;
    });
  }
}

}  // namespace test
