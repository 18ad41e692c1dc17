#include "support/pointers.hpp"

#include "support/catch.hpp"
#include "support/every_routine.hpp"

using namespace gblas;
using test::pointer_kind;

namespace {

/// Calls `check` for each kind of pointer that the queue has, and returns whether there was any.
bool with_each_kind(queue& q, detail::callback<void(pointer_kind)> check) {
  bool has_any = false;
  for (const pointer_kind kind :
       {pointer_kind::svm, pointer_kind::device_usm, pointer_kind::shared_usm, pointer_kind::cuda}) {
    if (!test::allocate_pointer(q, kind, 1)) continue;
    INFO("pointer kind " << static_cast<int>(kind));
    check(kind);
    has_any = true;
  }
  return has_any;
}

void check_at_pointers(queue& q, pointer_kind kind, detail::callback<void()> check) {
  std::mt19937 engine{17};
  test::memory_source = [&](std::size_t bytes, std::size_t element) {
    const std::size_t lead = engine() % 2 * (engine() % 70) * element;
    const std::shared_ptr<void> owner = test::allocate_pointer(q, kind, lead + bytes);
    return test::test_memory{owner, device_pointer{static_cast<std::byte*>(owner.get()) + lead}};
  };
  const struct scope {
    ~scope() { test::memory_source = nullptr; }
  } sourcing;
  check();
}

}  // namespace

TEMPLATE_TEST_CASE("every routine takes pointers to any element", "[pointers]", f32, f16, c64) {
  queue q = test::make_queue();
  if (!test::supports(q, TestType::input)) SKIP("the device has no double precision");
  // A CPU compiles each operation apart, so there one type stands for all.
  if (detail::state_of(q).facts.is_cpu && TestType::input != detail::element_format::f32)
    SKIP("the device is a CPU");
  const auto check = [&](pointer_kind kind) {
    check_at_pointers(q, kind, [&] { test::check_every_routine(q, TestType::input, 40); });
  };
  if (!with_each_kind(q, check)) SKIP("the device takes no pointers");
}

TEST_CASE("operands, scalars, sparse arrays and transfers at pointers", "[pointers][drivers]") {
  queue q = test::make_queue();
  const auto check = [&](pointer_kind kind) {
    const std::shared_ptr<void> floats = test::allocate_pointer(q, kind, 64 * sizeof(float));
    const auto at = [&](int cell) { return device_pointer{static_cast<float*>(floats.get()) + cell}; };
    const vector_view<float> all{at(0), {64}}, x{at(1), {3}},
        y{at(37), {.size = 3, .stride = -2, .offset = 4}};
    upload(q, std::vector<float>(64, 7), all);
    upload(q, std::array<float, 3>{1, 2, 3}, x);
    upload(q, std::array<float, 3>{10, 20, 30}, y);
    const auto g = capture(q, [&] { axpy(q, scalar_view<float>{at(0)}, x, y); });
    launch(q, g);
    std::array<float, 7> found{};
    download(q, all.segment(36, 7), found);
    CHECK(found == std::array<float, 7>{7, 51, 7, 34, 7, 17, 7});

    // The identity of order 3, whose indices are also its offsets.
    upload(q, std::array{0, 1, 2, 3}, vector_view<int>{at(50), {4}});
    const sparse::csr_view<const float> diagonal{{3, 3, 3}, at(50), at(50), at(1)};
    const vector<float> ones = test::filled<float>(q, {1, 1, 1});
    multiply(q, 2, diagonal, ones, 0, y);
    std::array<float, 3> product{};
    download(q, y, product);
    CHECK(product == std::array<float, 3>{2, 4, 6});

    CHECK_INVALID(axpy(q, 1, vector_view<float>(at(31), {3}), vector_view<float>(at(33), {3})),
                  "axpy: the output y overlaps x");
    CHECK_INVALID(scal(q, 2, vector_view<float>(device_pointer{static_cast<char*>(floats.get()) + 6}, {3})),
                  "scal: x's pointer is misaligned: it lies 2 bytes past a multiple of 4");
    CHECK_INVALID(scal(q, 2, vector_view<float>(at(5), {2, -1})),
                  "scal: x reaches element -1, before the start of its buffer");
    CHECK_INVALID(scal(q, 2, vector_view<float>(device_pointer{nullptr}, {2})), "scal: x has a null buffer");
    // OpenCL cannot be asked about SVM.
    if (kind != pointer_kind::svm)
      CHECK_INVALID(scal(q, 2, vector_view<float>(at(61), {4})),
                    "scal: x needs 4 elements but its buffer holds 3");
    CHECK_THROWS_AS(x.buffer(), unsupported);
  };
  if (with_each_kind(q, check)) return;
  float cell = 0;
  CHECK(test::contains(
      test::thrown<unsupported>([&] { scal(q, 2, vector_view<float>(device_pointer{&cell}, {1})); }),
      "has neither SVM nor USM"));
}

TEST_CASE("a kernel's argument may be a pointer, a buffer and null in any order", "[pointers][drivers]") {
  queue q = test::make_queue();
  const auto check = [&](pointer_kind kind) {
    const scalar<float> one{q, 1}, in_buffer{q, 3};
    std::mt19937 engine{17};
    std::shared_ptr<void> cell;
    for (int turn = 0; turn < 100; ++turn) {
      // A driver that holds on to an earlier pointer finds it freed, or else reads the wrong value.
      if (!cell || engine() % 2 == 0) cell = test::allocate_pointer(q, kind, sizeof(float) << turn % 24);
      const scalar_view<float> at_pointer{device_pointer{cell.get()}};
      upload(q, std::array{2.0F}, vector_view<float>{device_pointer{cell.get()}, {1}});
      auto y = test::filled<float>(q, {0});
      const vector<float> x = test::filled<float>(q, {1});
      const auto way = engine() % 3;
      if (way == 0) axpby(q, at_pointer, x, one, y);
      if (way == 1) axpby(q, in_buffer, x, one, y);
      if (way == 2) axpby(q, 4, x, one, y);
      REQUIRE(test::contents(q, y).at(0) == static_cast<float>(2 + way));
    }
  };
  if (!with_each_kind(q, check)) SKIP("the device takes no pointers");
}

TEST_CASE("an owner has either a buffer or an address", "[pointers]") {
  const queue q = test::make_queue();
  const vector<float> x{q, 3};
  CHECK((test::thrown<unsupported>([&] { static_cast<void>(x.buffer()); }) == "nothing was thrown") !=
        test::is_on_cuda());
  CHECK((test::thrown<unsupported>([&] { static_cast<void>(x.data()); }) == "nothing was thrown") ==
        test::is_on_cuda());
}
