#include <functional>
#include <random>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/level3_cases.hpp"

using namespace gblas;

TEST_CASE("frames keep their memory apart and within the limit, however they nest", "[scratch]") {
  queue q = test::make_queue();
  constexpr std::int64_t limit = 1 << 20;
  q.set_scratch_limit(limit);
  detail::scratch_stack& stack = detail::state_of(q).scratch;
  std::mt19937 engine{5};
  const auto up_to = [&](std::int64_t room) { return 1 + static_cast<std::int64_t>(engine()) % room; };
  std::vector<detail::memory> held;
  const std::function<void()> drive = [&] {
    const bool nests = held.size() < 5 && engine() % 3 != 0;
    std::optional<detail::scratch_frame> frame;
    if (nests) frame.emplace(stack);
    const detail::memory mine =
        nests ? frame->reserve(up_to(frame->room())) : stack.reserve(up_to(stack.room()));
    REQUIRE(std::find(held.begin(), held.end(), mine) == held.end());
    REQUIRE(stack.bytes() <= limit);
    if (!nests) return;
    held.push_back(mine);
    drive();
    drive();
    held.pop_back();
    REQUIRE(frame->reserve(1) == mine);
  };
  for (int call = 0; call < 100; ++call) drive();
  CHECK(stack.room() == limit);
}

TEST_CASE("drivers that stage matrices run inside another driver's frame, and leave it alone", "[scratch]") {
  queue q = test::make_queue();
  q.set_scratch_limit(1 << 20);
  detail::queue_state& state = detail::state_of(q);
  detail::scratch_frame outer{state.scratch};
  const std::vector<std::uint32_t> marks(static_cast<std::size_t>(outer.room() / 4), 0xDEADBEEF);
  const vector_view<std::uint32_t> kept{outer.reserve(outer.room()), {.size = marks.size()}};
  upload(q, marks, kept);
  test::check_each(q, detail::element_format::f32, test::check_triangular_matrix,
                   test::triangular_matrix_routines, 1, 24);
  test::check_each(q, detail::element_format::f32, test::check_symmetric_product,
                   test::symmetric_product_routines, 1, 24);
  CHECK(state.scratch.bytes() <= 1 << 20);
  std::vector<std::uint32_t> found(marks.size());
  download(q, kept, found);
  CHECK((found == marks));
}
