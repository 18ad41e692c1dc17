#include "data.hpp"

#include <cstring>
#include <map>
#include <random>
#include <utility>

namespace bench {

const pattern& pattern::of(element_kind kind, std::size_t seed) {
  static std::map<std::pair<element_kind, std::size_t>, pattern> known;
  pattern& made = known[{kind, seed}];
  if (!made.values.empty()) return made;
  std::mt19937_64 engine{seed};
  std::uniform_real_distribution<double> uniform{-1, 1};
  with_type(kind, [&]<class T>(T value) {
    made.bytes.resize(period * sizeof(T));
    for (std::size_t start = 0; start < made.bytes.size(); start += sizeof(T)) {
      value = gblas::detail::converted_to<T>(number{uniform(engine), uniform(engine)});
      std::memcpy(&made.bytes[start], &value, sizeof(T));
      made.values.push_back(gblas::detail::widest(value));
    }
  });
  return made;
}

}  // namespace bench
