#pragma once

#include <random>

#include "device.hpp"
#include "test_matrix.hpp"

// Seeded random calls of the routines, each checked against the reference.

namespace test {

/// Each kernel takes a CPU's compiler a second, so only a GPU runs the many cases.
int turns_for(const gblas::queue& q, int on_cpu, int on_gpu);

/// A coefficient as a number, as a device scalar, or as the negation of one. Sometimes it is 0 or 1.
class test_coefficient {
 public:
  test_coefficient(gblas::queue& q, element_format format, std::mt19937& engine, bool is_real = false);

  [[nodiscard]] number value() const { return value_; }

  template <class T>
  [[nodiscard]] gblas::coefficient<gblas::compute_t<T>> as() const {
    using scalar = gblas::compute_t<T>;
    if (way_ == 0) return gblas::detail::converted_to<scalar>(value_);
    const gblas::scalar_view<scalar> cell{cells_.storage(), way_};
    if (way_ == 1) return cell;
    return negated(cell);
  }

 private:
  number value_;
  int way_;
  gblas::vector<std::byte> cells_;
};

struct random_call {
  gblas::queue& q;
  element_format format;
  /// The longest vector.
  int64_t largest;
  std::mt19937& engine;
  /// If not 0, every size is this.
  int64_t only_size = 0;
  /// In the place of uniform ones.
  bool has_special_values = false;
  /// If not 0, the right-hand sides of level 3, and the rank of its updates.
  int64_t columns = 0;

  [[nodiscard]] int64_t column_count() const { return columns > 0 ? columns : size(); }
  /// Often 0, 1 or next to a power of two.
  [[nodiscard]] int64_t size() const;
  [[nodiscard]] test_vector vector(int64_t size, values fill = values::uniform, int64_t count = 1) const;
  [[nodiscard]] test_matrix matrix(int64_t rows, int64_t cols, values fill,
                                   structure shape = structure::general, int64_t count = 1,
                                   packing cells = packing::full) const;
  [[nodiscard]] values spiced(values fill) const {
    return has_special_values && fill == values::uniform ? values::special : fill;
  }
  /// What a coefficient of 0 hides is NaN.
  [[nodiscard]] static values behind(const test_coefficient& factor) {
    return factor.value() == 0.0 ? values::not_a_number : values::uniform;
  }
};

inline constexpr int elementwise_routines = 10;
inline constexpr int reduction_routines = 9;
inline constexpr int matvec_routines = 9;
inline constexpr int triangular_routines = 6;
inline constexpr int update_routines = 10;

// `routine` is less than the count above.
void check_elementwise(const random_call& call, int routine);
void check_reduction(const random_call& call, int routine);
void check_matvec(const random_call& call, int routine);
void check_triangular(const random_call& call, int routine);
void check_update(const random_call& call, int routine);

using case_checker = void (*)(const random_call&, int);

/// Runs each routine `turns` times.
void check_each(gblas::queue& q, element_format format, case_checker check, int routines, int turns,
                int64_t largest);

}  // namespace test
