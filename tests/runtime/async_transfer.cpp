#include <numeric>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace gblas;

TEST_CASE("transfers that do not wait run in the queue's order", "[transfer][drivers]") {
  queue q = test::make_queue();
  pinned_vector<float> sent{q, 4}, fetched{q, 6};
  std::iota(sent.begin(), sent.end(), 1.0F);
  matrix<float> a{q, 3, 2};
  fill(q, 0, a);
  scal(q, 2, a);
  q.finish();
  // A call that waited would never return.
  test::gate closed{q};
  upload_async(q, sent, a.block(1, 0, 2, 2));
  scal(q, 2, a);
  download_async(q, a, fetched);
  closed.open();
  q.finish();
  CHECK(std::ranges::equal(fetched, std::vector<float>{0, 2, 4, 0, 6, 8}));
}

TEST_CASE("a queue waits for its sibling's transfers", "[transfer]") {
  queue q = test::make_queue();
  queue copies = q.sibling();
  constexpr int size = 1 << 22;
  pinned_vector<float> host{copies, size};
  vector<float> x{q, size};
  scalar<float> last{q};
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    std::ranges::fill(host, value);
    upload_async(copies, host, x);
    q.wait_for(copies);
    fill(q, x[size - 1], last);
    CHECK(download(q, last) == value);
  }
  queue stranger = test::is_on_cuda() ? queue{default_device()} : queue{q.device()};
  CHECK_THROWS_AS(q.wait_for(stranger), invalid_argument);
}

TEST_CASE("pinned memory moves, outlives its queue, and suits the transfers that wait", "[transfer]") {
  pinned_vector<int> kept;
  CHECK(kept.size() == 0);
  {
    queue q = test::make_queue();
    kept = pinned_vector<int>{q, 3};
    download(q, vector{q, std::views::iota(1, 4)}, kept);
  }
  CHECK(std::as_const(kept)[2] == 3);
}

TEST_CASE("a transfer that does not wait refuses what the host would have to rearrange", "[transfer]") {
  queue q = test::make_queue();
  std::vector<std::complex<float>> host(2);
  vector<std::complex<float>> x{q, 2};
  CHECK_INVALID(upload_async(q, host, reversed(x)),
                "upload_async: the device vector's stride must be positive");
  CHECK_INVALID(download_async(q, conjugated(x), host),
                "download_async: the device operand must not be conjugated");
  CHECK_INVALID(upload_async(q, host, x.segment(0, 1)),
                "upload_async: the host range has 2 elements but the device operand has 1");
  CHECK_INVALID(pinned_vector<float>(q, -1), "pinned_vector: the size -1 is negative");
}
