// Times the routines around gemm, each beside what bounds it: a device copy, a plain product, or NVIDIA's
// own.

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "contest.hpp"

namespace bench::around {

void compare(gblas::queue& q, const options& wanted, const std::string& unit, std::vector<entry> entries) {
  const auto is_unwanted = [&](const entry& one) {
    return !allows(wanted.routines, one.name.substr(0, one.name.find(' ')));
  };
  entries.erase(std::remove_if(entries.begin() + 1, entries.end(), is_unwanted), entries.end());
  if (entries.size() < 2) return;
  const auto seconds = [&](const entry& one, int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) one.call();
    one.wait ? one.wait() : q.finish();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() / calls;
  };
  compile_ahead(q, [&] {
    for (const entry& one : entries) one.call();
  });
  for (const entry& one : entries) seconds(one, 1);
  const int calls = std::clamp(static_cast<int>(0.004 / seconds(entries[0], 2)), 1, 1000);
  constexpr std::size_t turns = 21;
  std::vector<std::vector<double>> speeds(entries.size());
  for (std::size_t turn = 0; turn < turns * entries.size(); ++turn) {
    // A card that has just run hot slows whoever comes next, so the order changes.
    const std::size_t place = turn % entries.size();
    const std::size_t next = turn / entries.size() % 2 == 0 ? place : entries.size() - 1 - place;
    speeds[next].push_back(entries[next].work / seconds(entries[next], calls));
  }
  for (std::size_t next = 0; next < entries.size(); ++next) {
    std::ranges::sort(speeds[next]);
    std::cout << std::left << std::setw(48) << entries[next].name << std::right << std::fixed
              << std::setprecision(1) << std::setw(10) << speeds[next][turns / 2] / 1e9 << ' ' << unit
              << std::setprecision(3) << std::setw(8) << speeds[next][turns / 2] / speeds[0][turns / 2]
              << '\n';
  }
  std::cout << std::endl;
}

}  // namespace bench::around

int main(int argc, char** argv) try {
  using namespace bench::around;
  bench::options wanted{
      .routine_names =
          "convert copy geam diagonal transform kernel lange dot nrm2 asum sum iamax epilogue list transfer"};
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (wanted.take(argument)) continue;
    std::cerr << "It takes gblas_bench's --routine, --size, --type, --layout, --offset, --ld, --batch and "
                 "--seed.\n";
    return 2;
  }
  gblas::queue q;
  std::cout << q.device_name() << (gblas::detail::is_on_cuda(q) ? ", through CUDA\n\n" : "\n\n");
  for (const bench::element_format type : wanted.types_or_float()) compare_streams(q, wanted, type);
  if (bench::allows(wanted.routines, "epilogue")) compare_formulas(q, wanted);
  if (bench::allows(wanted.routines, "list")) compare_lists(q, wanted);
  if (bench::allows(wanted.routines, "transfer")) compare_transfers(q, wanted);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
