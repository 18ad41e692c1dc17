#include "common/data.hpp"

#include <cstring>
#include <map>
#include <random>
#include <tuple>
#include <utility>

namespace bench {

namespace {

std::vector<number> uniform_values(int64_t count, std::size_t seed, double largest) {
  std::mt19937_64 engine{seed};
  std::uniform_real_distribution<double> uniform{-largest, largest};
  std::vector<number> values(static_cast<std::size_t>(count));
  for (number& value : values) value = {uniform(engine), uniform(engine)};
  return values;
}

pattern rounded_to(element_format format, std::vector<number> values) {
  std::vector<std::byte> bytes;
  with_type(format, [&]<class T>(T cell) {
    bytes.resize(values.size() * sizeof(T));
    for (std::size_t index = 0; index < values.size(); ++index) {
      cell = gblas::detail::converted_to<T>(values[index]);
      std::memcpy(&bytes[index * sizeof(T)], &cell, sizeof(T));
      values[index] = gblas::detail::widest(cell);
    }
  });
  return {std::move(bytes), std::move(values)};
}

}  // namespace

const pattern& pattern::of(element_format format, std::size_t seed) {
  static std::map<std::pair<element_format, std::size_t>, pattern> known;
  pattern& made = known[{format, seed}];
  if (made.values.empty()) made = rounded_to(format, uniform_values(usual_period, seed, 1));
  return made;
}

std::shared_ptr<const pattern> pattern::near_identity(element_format format, int64_t period,
                                                      const std::vector<int64_t>& ones) {
  // Each library, and each check, asks for the same in a row.
  static std::tuple<element_format, int64_t, std::vector<int64_t>> last_asked;
  static std::shared_ptr<const pattern> last;
  if (last && last_asked == std::tie(format, period, ones)) return last;
  std::vector<number> values = uniform_values(period, 0, 0x1p-16);
  for (const int64_t position : ones) values[static_cast<std::size_t>(position)] = 1;
  last_asked = {format, period, ones};
  return last = std::make_shared<const pattern>(rounded_to(format, std::move(values)));
}

}  // namespace bench
