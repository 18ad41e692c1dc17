#include <list>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

TEST_CASE("owners are made from host ranges, or empty", "[owners]") {
  queue q = test::make_queue();
  const std::vector<float> host{1, 2, 3, 4, 5, 6};
  vector x{q, host};
  static_assert(std::same_as<decltype(x), vector<float>>);
  CHECK(download(q, reversed(x)) == std::vector<float>{6, 5, 4, 3, 2, 1});
  CHECK(download(q, vector{q, std::list{7, 8}}) == std::vector{7, 8});
  const matrix a{q, 2, 3, host, layout::row_major};
  CHECK(download(q, a.col(1)) == std::vector<float>{2, 5});
  CHECK_INVALID((matrix{q, 2, 2, host}),
                "upload: the host range has 6 elements but the device operand has 4");

  vector<float> later;
  const matrix<half> none;
  CHECK((later.size() == 0 && none.rows() == 0 && none.cols() == 0 && download(q, none).empty()));
  CHECK(nrm2(q, later) == 0);
  later = std::move(x);
  CHECK(later.size() == 6);
  CHECK_INVALID(download(q, scalar<float>{}), "download: the device operand has a null buffer");
}

TEST_CASE("an element is a device scalar", "[owners]") {
  queue q = test::make_queue();
  matrix a{q, 2, 3, std::vector<float>{1, 2, 3, 4, 5, 6}};
  vector x{q, std::vector<float>{10, 20}};
  const scalar_view<float> corner = a(1, 2);
  upload(q, -1, transposed(a)(1, 0));
  scal(q, corner, x);
  sum(q, a.row(0), reversed(x)[1]);
  CHECK(download(q, x) == std::vector<float>{5, 120});
  CHECK_INVALID(x[2], "no element 2 in a vector of 2");
  CHECK_INVALID(a(2, 0), "no element (2, 0) in a 2x3 matrix");
  const vector<std::complex<float>> z{q, 1};
  CHECK_INVALID(conjugated(z)[0], "an element of a conjugated view is not a device scalar");
}

TEST_CASE("operands print as rows, and long sides only at their ends", "[owners]") {
  queue q = test::make_queue();
  CHECK(to_string(q, matrix<half>{q, 2, 2, std::vector{1.0, -20.5, 0.25, 4.0}}) ==
        "[    1 0.25\n -20.5    4]");
  const vector counts{q, std::views::iota(0, 100)};
  CHECK(to_string(q, counts) == "[0 1 2 3 4 5 ... 94 95 96 97 98 99]");
  CHECK(to_string(q, matrix_view<const int>{counts.storage(), {50, 1}}) ==
        "[  0\n   1\n   2\n   3\n   4\n   5\n ...\n  44\n  45\n  46\n  47\n  48\n  49]");
  CHECK(to_string(q, scalar{q, std::complex<float>{1e10F, -0.1F}}) == "1e+10-0.1i");
  CHECK(to_string(q, matrix<float>{q, 3, 0}) == "[]");
}

TEST_CASE("products and quotients of device scalars are coefficients", "[scalars][graph]") {
  queue q = test::make_queue();
  vector s{q, std::vector<float>{6, 4, -2, 8}};
  vector y{q, std::vector<float>{1, 2}};
  const vector x{q, std::vector<float>{10, 100}};
  axpby(q, s[0] / s[1], x, -(s[2] * s[3]) / 2, y);
  CHECK(download(q, y) == std::vector<float>{23, 166});
  fill(q, (s[0] / s[1]) / (negated(s[2]) / s[3]), y[0]);
  fill(q, 3 / s[0] * 5, y[1]);
  CHECK(download(q, y) == std::vector<float>{6, 2.5});

  // A product is found before its routine writes.
  const graph square = capture(q, [&] { fill(q, s[2] * s[2], s[2]); });
  launch(q, square);
  launch(q, square);
  CHECK(download(q, s[2]) == 16);

  using pair = std::complex<float>;
  vector z{q, std::vector<pair>{{1, 2}, {0, 1}, {3, 0}}};
  axpby(q, z[0] / z[1] * pair{0, 2}, z.segment(0, 1), s[1] / s[3], z.segment(2, 1));
  CHECK(download(q, z[2]) == pair{-4.5, 8});
  CHECK_INVALID(s[0] * s[0] * s[0] * s[0] * s[0], "a product has 5 device scalars, more than the limit of 4");
  CHECK_INVALID(scal(q, s[0] * scalar_view<float>(s.storage(), 4), y),
                "a product of device scalars: one of them needs 5 elements but its buffer holds 4");
}
