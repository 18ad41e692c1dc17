#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;
using test::contents;
using test::filled;

TEST_CASE("any matrix view moves exactly its own cells", "[transfer]") {
  queue q = test::make_queue();
  std::mt19937 engine{5};
  for (int round = 0; round < 200; ++round) {
    const matrix_shape shape{1 + engine() % 5, 1 + engine() % 5, 5 + engine() % 3, engine() % 20,
                             static_cast<layout>(engine() % 2)};
    const auto size = static_cast<int>(detail::offset_of(shape, shape.rows - 1, shape.cols - 1) + 1);
    std::vector<int> expected(static_cast<std::size_t>(size), -1);
    const auto all = filled(q, size, 1, expected);
    const matrix_view<int> part{all.storage(), shape};
    std::vector<int> host(static_cast<std::size_t>(shape.rows * shape.cols));
    std::iota(host.begin(), host.end(), 0);
    for (const int index : host) {
      const std::int64_t length = detail::line_length(shape);
      expected[static_cast<std::size_t>(shape.offset + index / length * shape.ld + index % length)] = index;
    }

    upload(q, host, part);
    REQUIRE(contents(q, all) == expected);
    std::vector<int> back(host.size());
    download(q, part, back);
    REQUIRE(back == host);
  }
}

TEST_CASE("vectors move in their own order, whatever the stride", "[transfer]") {
  queue q = test::make_queue();
  const auto all = filled<float>(q, 6, 1, {0, 0, 0, 0, 0, 0});
  const vector_view<float> backward{all.storage(), {.size = 3, .stride = -2, .offset = 5}};
  upload(q, std::array<float, 3>{1, 2, 3}, backward);
  CHECK(contents(q, all) == std::vector<float>{0, 3, 0, 2, 0, 1});
  std::vector<float> host(3);
  download(q, reversed(backward), std::span{host});
  CHECK(host == std::vector<float>{3, 2, 1});

  const vector_view<float> repeated{all.storage(), {.size = 3, .stride = 0, .offset = 3}};
  download(q, repeated, host);
  CHECK(host == std::vector<float>{2, 2, 2});
  CHECK_INVALID(upload(q, host, repeated), "upload: the device vector has a stride of 0");
}

TEST_CASE("a conjugated view moves the values that it shows", "[transfer]") {
  using complex = std::complex<float>;
  queue q = test::make_queue();
  matrix<complex> a{q, 1, 1};
  std::vector<complex> host{{1, 2}};
  upload(q, host, adjoint(a));
  CHECK(contents(q, a)[0] == complex{1, -2});
  download(q, conjugated(a.col(0)), host);
  CHECK(host[0] == complex{1, 2});
}

TEST_CASE("empty operands move nothing, and wrong sizes are refused", "[transfer]") {
  queue q = test::make_queue();
  CHECK(contents(q, filled<float>(q, 0, 3, {})).empty());
  vector<float> x{q, 3};
  std::vector<float> host(4);
  CHECK_INVALID(upload(q, host, x), "upload: the host range has 4 elements but the device operand has 3");
  CHECK_INVALID(download(q, vector_view<float>(x.storage(), {4}), host),
                "download: the device operand needs 4 elements but its buffer holds 3");
}
