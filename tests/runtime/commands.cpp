#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

TEST_CASE("recorded launches do nothing until they are submitted, and then as often as they are",
          "[commands]") {
  queue q = test::make_queue();
  detail::command_stream& stream = detail::state_of(q).stream;
  const auto x = test::filled<float>(q, {1, 2, 3});
  auto y = test::filled<float>(q, {10, 20, 30});
  std::vector<detail::launch_command> launches;
  stream.record(
      [&] {
        axpy(q, 2, x, y);
        scal(q, -1, y);
      },
      [&](const detail::launch_command& launch) { launches.push_back(launch); });
  REQUIRE(launches.size() == 2);
  CHECK_FALSE(stream.has_built(launches[0].kernel->variant));
  CHECK(test::contents(q, y) == std::vector<float>{10, 20, 30});

  for (const detail::launch_command& launch : launches) stream.submit(launch);
  CHECK(test::contents(q, y) == std::vector<float>{-12, -24, -36});
  stream.submit(launches[0]);
  CHECK(test::contents(q, y) == std::vector<float>{-10, -20, -30});
}

TEST_CASE("a call that throws ends the recording", "[commands]") {
  queue q = test::make_queue();
  auto y = test::filled<float>(q, {1, 2});
  CHECK_THROWS_AS(compile_ahead(q, [&] { copy(q, y.segment(0, 1), y); }), invalid_argument);
  scal(q, -1, y);
  CHECK(test::contents(q, y) == std::vector<float>{-1, -2});
}

TEST_CASE("commands honour memory's byte offset, and a launch refuses to drop one", "[commands]") {
  queue q = test::make_queue();
  detail::command_stream& stream = detail::state_of(q).stream;
  const auto words = test::filled<std::uint32_t>(q, {1, 2, 3, 4, 5});
  const detail::memory start = words.storage();
  stream.submit(detail::copy_command{start.plus(4), start.plus(16), 4});
  stream.submit(detail::fill_command{start.plus(4), 8, 9});
  CHECK(test::contents(q, words) == std::vector<std::uint32_t>{1, 9, 9, 4, 2});
  CHECK_THROWS_AS(detail::kernel_arguments{start.plus(4)}, error);
}
