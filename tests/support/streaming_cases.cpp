#include "streaming_cases.hpp"

#include <array>
#include <cstring>

#include "catch.hpp"
#include "device.hpp"

namespace test {

int turns_for(const gblas::queue& q, int on_cpu, int on_gpu) {
  const gblas::detail::device_facts& facts = gblas::detail::state_of(q).facts;
  return facts.is_cpu || facts.is_pretended ? on_cpu : on_gpu;
}

test_coefficient::test_coefficient(gblas::queue& q, element_format format, std::mt19937& engine, bool is_real)
    : way_(static_cast<int>(engine() % 3)), cells_(q, 48) {
  const std::array<number, 8> choices{
      0, 1, -1, number{1.5, -0.25}, number{-0.5, 2}, number{0.75, 1}, number{2, 1}, number{-3, 0.5}};
  value_ = choices[engine() % choices.size()];
  if (is_real || !facts_of(format).is_complex) value_.imag(0);
  gblas::detail::with_type(format, [&]<class T>(T) {
    const auto store = [&]<class Stored>(Stored) {
      const auto value = gblas::detail::converted_to<Stored>(value_);
      upload(q, std::array{value, -value},
             gblas::vector_view<Stored>{cells_.storage(), {.size = 2, .offset = 1}});
    };
    is_real ? store(gblas::real_t<T>{}) : store(gblas::compute_t<T>{});
  });
}

int64_t random_call::size() const {
  if (only_size > 0) return only_size;
  const int64_t any = std::uniform_int_distribution<int64_t>{2, largest}(engine);
  const auto pick = engine() % 16;
  if (pick < 2) return static_cast<int64_t>(pick);
  if (pick < 4) return any % 40 + 1;
  if (pick < 8) return gblas::detail::power_below(any) + static_cast<int64_t>(engine() % 3) - 1;
  return pick < 12 ? gblas::detail::round_up(any, 8) : any;
}

test_vector random_call::vector(int64_t size, values fill, int64_t count) const {
  storage how = random_storage(engine);
  if (engine() % 2 == 0) how.layout = gblas::layout::col_major;
  return {q, format, size, count, how, spiced(fill), engine};
}

test_matrix random_call::matrix(int64_t rows, int64_t cols, values fill, structure shape, int64_t count,
                                packing cells) const {
  storage how = random_storage(engine);
  // Columns that start on 16 bytes, with a ragged end.
  if (how.gap == 0) how.gap = -(how.layout == gblas::layout::col_major ? rows : cols) & 7;
  const form part = random_form(shape, cells, largest, engine);
  UNSCOPED_INFO(rows << "x" << cols << ", layout " << static_cast<int>(how.layout) << ", band " << part.lower
                     << "+" << part.upper);
  return {q, format, rows, cols, count, how, spiced(fill), engine, part};
}

void check_each(gblas::queue& q, element_format format, case_checker check, int routines, int turns,
                int64_t largest) {
  if (!supports(q, format)) SKIP("the device has no double precision");
  for (int turn = 0; turn < turns * routines; ++turn) {
    const auto seed = static_cast<unsigned>(turn * 6 + static_cast<int>(format) + largest * 1000);
    std::mt19937 engine{seed};
    INFO("routine " << turn % routines << ", seed " << seed);
    check({q, format, largest, engine}, turn % routines);
  }
}

}  // namespace test
