#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

TEST_CASE("level 1 refuses wrong arguments and leaves its output alone", "[level1]") {
  queue q = test::make_queue();
  vector<float> x{q, 3};
  vector<float> y = test::filled<float>(q, {1, 2, 3, 4});
  const auto in_y = [&](const vector_shape& shape) { return vector_view<float>{y.storage(), shape}; };
  CHECK_INVALID(axpy(q, 1, x, y), "axpy: x has 3 elements but y has 4");
  CHECK_INVALID(had(q, 1, y, x, 0, y), "had: y has 3 elements but z has 4");
  CHECK_INVALID(dot(q, x, y), "dot: x has 3 elements but y has 4");
  CHECK_INVALID(copy(q, x, in_y({3, 2})), "copy: y needs 5 elements but its buffer holds 4");
  CHECK_INVALID(nrm2(q, in_y({3, -1, 1})), "nrm2: x reaches element -1, before the start of its buffer");
  CHECK_INVALID(copy(q, x, in_y({3, 0})), "copy: the output y has a stride of 0");
  CHECK_INVALID(swap(q, in_y({3, 0}), x), "swap: the output x has a stride of 0");
  CHECK_INVALID(axpy(q, 1, y.segment(0, 3), y.segment(1, 3)), "axpy: the output y overlaps x");
  CHECK_INVALID(copy(q, reversed(y), y), "copy: the output y overlaps x");
  const scalar_view<float> inside{y.storage(), 1};
  CHECK_INVALID(scal(q, negated(inside), y), "scal: the output x overlaps alpha");
  CHECK_INVALID(rot(q, y.segment(0, 3), x, 1, inside), "rot: the output x overlaps s");
  CHECK_INVALID(asum(q, y, inside), "asum: the output result overlaps x");
  CHECK_INVALID(asum(q, x, scalar_view<float>(y.storage(), 4)),
                "asum: result needs 5 elements but its buffer holds 4");
  CHECK_INVALID(iamax(q, in_y({std::int64_t{1} << 32, 0}), scalar<std::uint32_t>{q}),
                "iamax: x has 4294967296 elements, too many for a 32-bit index");
  CHECK_INVALID(rotm(q, x, x, y), "rotm: param has 4 elements but needs 5");
  CHECK_INVALID(rotg(q, inside, scalar<float>{q}, scalar<float>{q}, inside), "rotg: the output s overlaps a");
  CHECK_INVALID(axpy(q, 1, x, batched(y.segment(0, 3), {2, 0})),
                "axpy: items 0 and 1 of the output y overlap: its batch step is 0");
  CHECK_INVALID(axpy(q, per_item(x), x.segment(0, 2), batched(y.segment(0, 2), {2, 2})),
                "axpy: alpha has 3 values but y has 2 items");
  CHECK(test::contents(q, y) == std::vector<float>{1, 2, 3, 4});
}

TEST_CASE("level 2 refuses wrong arguments", "[level2]") {
  queue q = test::make_queue();
  matrix<float> a{q, 3, 4};
  vector<float> three{q, 3}, four{q, 4};
  const auto square = a.block(0, 0, 3, 3);
  CHECK_INVALID(gemv(q, 1, a, three, 0, three), "gemv: A is 3x4 but x has 3 elements");
  CHECK_INVALID(gemv(q, 1, transposed(a), three, 0, three), "gemv: A is 4x3 but y has 3 elements");
  CHECK_INVALID(gemv(q, 1, a, four, 0, a.col(3)), "gemv: the output y overlaps A");
  CHECK_INVALID(symv(q, 1, symmetric(square, uplo::upper), three, 0, three), "symv: the output y overlaps x");
  CHECK_INVALID(trsv(q, triangular(square, uplo::upper), four), "trsv: A is 3x3 but x has 4 elements");
  CHECK_INVALID(trmv(q, triangular(square, uplo::upper), vector_view<float>(four.storage(), {3, 0})),
                "trmv: the output x has a stride of 0");
  CHECK_INVALID(ger(q, 1, three, three, a), "ger: A is 3x4 but y has 3 elements");
  CHECK_INVALID(ger(q, 1, a.col(0), four, a), "ger: the output A overlaps x");
  CHECK_INVALID(spr(q, 1, three, packed_symmetric(vector_view<float>(four.storage(), {6}), 3, uplo::lower)),
                "spr: A needs 6 elements but its buffer holds 4");
}

TEST_CASE("structured views refuse storage that cannot hold them", "[level2]") {
  queue q = test::make_queue();
  matrix<float> a{q, 3, 4};
  vector<float> five{q, 5};
  CHECK_INVALID(symmetric(a, uplo::upper), "symmetric: the matrix is 3x4 but must be square");
  CHECK_INVALID(triangular(a, static_cast<uplo>(7)), "triangular: there is no uplo number 7");
  CHECK_INVALID(banded(a, {.rows = 9, .lower = 1, .upper = 2}),
                "banded: the band has 4 diagonals but its storage has only 3 rows");
  CHECK_INVALID(banded(a, {.cols = 5}), "banded: the matrix has 5 columns but its storage has 4");
  CHECK_INVALID(banded_hermitian(a, -1, uplo::lower),
                "banded_hermitian: the number of diagonals is -1 but must not be negative");
  CHECK_INVALID(banded_triangular(transposed(a), 3, uplo::lower),
                "banded_triangular: the band has 4 diagonals but its storage has only 3 columns");
  CHECK_INVALID(packed_symmetric(five, 3, uplo::upper),
                "packed_symmetric: a 3x3 triangle needs 6 elements but its storage has 5");
  CHECK_INVALID(packed_triangular(reversed(five), 2, uplo::upper),
                "packed_triangular: the storage has a stride of -1 but needs 1");
}
