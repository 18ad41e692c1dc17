#pragma once

// The report's table of speeds.

#include <chrono>
#include <iomanip>

#include "gblas/backend/opencl/installed_clblast.hpp"
#include "gblas/tuner/verify/verify.hpp"

namespace gblas::detail::reporting {

/// The median of up to five batches of warm calls, by the wall clock. It is one call if that is slow.
inline double seconds_per_call(queue& q, callback<void()> call) {
  const auto time = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int turn = 0; turn < calls; ++turn) call();
    q.finish();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() / calls;
  };
  time(1);
  std::vector<double> times{time(1)};
  const int calls = static_cast<int>(std::clamp(0.02 / times[0], 1.0, 200.0));
  while (times.size() < 5 && static_cast<double>(times.size()) * times[0] < 0.3) times.push_back(time(calls));
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Three square matrices of numbers from -1 to 1, since zeros would let a chip run faster than it does in
/// use.
class timed_matrices {
 public:
  timed_matrices(queue& q, element_format format, int64_t side) : format_(format), side_(side) {
    const int64_t bytes = facts_of(format).bytes, cells = side * side;
    const int64_t stretch = std::min<int64_t>(cells, 1 << 18);
    std::vector<std::byte> host(static_cast<std::size_t>(stretch * bytes));
    unsigned seed = 1;
    for (int64_t cell = 0; cell < stretch; ++cell)
      encode(format, (seed = seed * 1664525 + 1013904223) * 0x1p-31 - 1, host.data() + cell * bytes);
    for (allocation& data : data_) {
      data = state_of(q).device->allocate(cells * bytes);
      for (int64_t first = 0; first < cells; first += stretch)
        state_of(q).stream.submit(
            write_command{host.data(), data.get().plus(first * bytes), {stretch * bytes}});
    }
  }

  [[nodiscard]] memory operator[](std::size_t which) const { return data_[which].get(); }
  [[nodiscard]] matrix_operand matrix(std::size_t which) const {
    return {data_[which].get(), format_, {side_, side_, side_}};
  }
  [[nodiscard]] vector_operand vector(std::size_t which, int64_t size) const {
    return {data_[which].get(), format_, {size}};
  }

 private:
  element_format format_;
  int64_t side_;
  std::array<allocation, 3> data_;
};

/// Problems start small, and double their side while time and memory allow.
class speed_table {
 public:
  /// `announce` is told what is about to be timed, and `take` gets each finished line.
  speed_table(queue& q, callback<void(const std::string&)> announce, callback<void(const std::string&)> take)
      : q_(q), clblast_(is_on_cuda(q) ? nullptr : &q.command_queue()), announce_(announce), take_(take) {}

  void measure(const verify_options& options) {
    if (!clblast_.absence().empty()) take_("CLBlast is left out: " + clblast_.absence() + ".");
    attempt("the bandwidth", [&] { measure_bandwidth(); });
    take_(line({"routine", "side", "unit", "gblas", "of copy", "CLBlast", "gblas/CLBlast"}));
    const auto selects = [&](element_format format) { return verifying::selects(options, format, facts()); };
    if (bandwidth_ > 0 && selects(element_format::f32))
      attempt("level 1 and 2", [&] { measure_streams(options); });
    if (!verifying::selects(options, kernel_family::gemm)) return;
    if (selects(element_format::f32)) measure_gemm<float>("CLBlastSgemm");
    if (selects(element_format::f64)) measure_gemm<double>("CLBlastDgemm");
    if (selects(element_format::f16)) measure_gemm<half>("CLBlastHgemm");
  }

 private:
  /// Seconds a call, or 0 with the reason.
  struct outcome {
    double seconds = 0;
    std::string fault{};
  };

  static constexpr int64_t first_side = 256;

  [[nodiscard]] const device_facts& facts() const { return state_of(q_).facts; }

  [[nodiscard]] bool fits(int64_t side, element_format format) const {
    return side * side * facts_of(format).bytes <=
           std::min({int64_t{256} << 20, facts().global_bytes / 16, facts().max_buffer_bytes});
  }

  static std::string figure(double value) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::fixed << std::setprecision(value < 10 ? 2 : value < 100 ? 1 : 0) << value;
    return out.str();
  }

  static std::string line(const std::array<std::string, 7>& cells) {
    constexpr int widths[]{-22, 6, 9, 10, 9, 10, 15};
    std::ostringstream out;
    for (std::size_t at = 0; at < cells.size(); ++at)
      out << (widths[at] < 0 ? std::left : std::right) << std::setw(std::abs(widths[at])) << cells[at];
    return out.str();
  }

  void attempt(const std::string& name, callback<void()> work) {
    announce_(name);
    try {
      work();
    } catch (const error& failure) {
      take_(text(name, " could not be timed: ", failure.what()));
    }
  }

  outcome time_clblast(const std::string& name, callback<void()> call) {
    if (!clblast_.absence().empty()) return {};
    announce_("CLBlast's " + name);
    try {
      return {seconds_per_call(q_, call)};
    } catch (const error& failure) {
      return {0, text("  (CLBlast failed: ", failure.what(), ")")};
    }
  }

  /// `work` is in bytes or in operations.
  void add_row(const std::string& name, int64_t side, double work, bool is_bytes, double ours,
               const outcome& theirs) {
    const bool compares = theirs.seconds > 0;
    take_(line({name, text(side), is_bytes ? "GB/s" : "GFLOP/s", figure(work / ours / 1e9),
                is_bytes ? figure(work / ours / bandwidth_) : "-",
                compares ? figure(work / theirs.seconds / 1e9) : "-",
                compares ? figure(theirs.seconds / ours) : "-"}) +
          theirs.fault);
  }

  /// Some drivers' own copy is slow, and so might a kernel's be.
  void measure_bandwidth() {
    for (stream_side_ = first_side;; stream_side_ *= 2) {
      const timed_matrices m{q_, element_format::f32, stream_side_};
      const int64_t cells = stream_side_ * stream_side_;
      const double by_driver =
          seconds_per_call(q_, [&] { state_of(q_).stream.submit(copy_command{m[0], m[1], 4 * cells}); });
      const double by_kernel = seconds_per_call(q_, [&] {
        checked_map("copy", q_, map_operation::copy, {{"y", m.vector(1, cells)}, {"x", m.vector(0, cells)}});
      });
      if (std::max(by_driver, by_kernel) < 0.02 && fits(2 * stream_side_, element_format::f32)) continue;
      const auto moved = static_cast<double>(8 * cells);
      bandwidth_ = moved / std::min(by_driver, by_kernel);
      return take_(text("Bandwidth: ", figure(bandwidth_ / 1e9), " GB/s, read and written, in a copy of ",
                        4 * cells >> 10, " KiB (the driver's: ", figure(moved / by_driver / 1e9),
                        ", gblas's: ", figure(moved / by_kernel / 1e9), ").\n"));
    }
  }

  void measure_streams(const verify_options& options) {
    using verifying::given;
    const int64_t side = stream_side_, cells = side * side;
    const timed_matrices m{q_, element_format::f32, side};
    const auto row = [&](kernel_family family, const std::string& name, int64_t bytes, callback<void()> ours,
                         callback<void()> theirs) {
      if (!verifying::selects(options, family)) return;
      attempt(name, [&] {
        const double seconds = seconds_per_call(q_, ours);
        add_row(name, side, static_cast<double>(bytes), true, seconds, time_clblast(name, theirs));
      });
    };
    const vector_operand x = m.vector(0, cells), y = m.vector(1, cells);
    const auto length = static_cast<std::size_t>(cells), order = static_cast<std::size_t>(side);
    constexpr std::size_t start = 0, step = 1;
    row(
        kernel_family::map, "axpy f32", 12 * cells,
        [&] {
          checked_map("axpy", q_, map_operation::axpby,
                      {{"y", y}, {"x", x}, {}, {"alpha", given(0.5)}, {"beta", given(1)}});
        },
        [&] { clblast_.call("CLBlastSaxpy", length, 0.5F, m[0], start, step, m[1], start, step); });
    row(
        kernel_family::reduce, "dot f32", 8 * cells,
        [&] { checked_reduce("dot", q_, reduction::dot, x, &y, {m.vector(2, 1)}, {}); },
        [&] { clblast_.call("CLBlastSdot", length, m[2], start, m[0], start, step, m[1], start, step); });

    const auto multiply = [&](const structured_shape& shape) {
      checked_matvec("gemv", q_, given(1), {m[0], element_format::f32, shape}, m.vector(1, side), given(0),
                     m.vector(2, side));
    };
    const structured_shape general = as_structured(m.matrix(0)).shape;
    for (const bool transposes : {false, true}) {
      row(
          kernel_family::matvec, transposes ? "gemv f32, transposed" : "gemv f32", 4 * cells,
          [&] { multiply(transposes ? transpose(general) : general); },
          [&] {
            clblast_.call("CLBlastSgemv", installed_clblast::col_major,
                          transposes ? installed_clblast::transposed : installed_clblast::not_transposed,
                          order, order, 1.0F, m[0], start, order, m[1], start, step, 0.0F, m[2], start, step);
          });
    }
    row(
        kernel_family::matvec, "symv f32", 2 * side * (side + 1),
        [&] { multiply({general.whole, side, 0, structure::symmetric, packing::full, uplo::lower}); },
        [&] {
          clblast_.call("CLBlastSsymv", installed_clblast::col_major, installed_clblast::lower, order, 1.0F,
                        m[0], start, order, m[1], start, step, 0.0F, m[2], start, step);
        });
  }

  /// Twice the side takes eight times as long, and a display's watchdog may end a kernel after two seconds.
  template <class T>
  void measure_gemm(const char* peer) {
    constexpr element_format format = format_of<T>();
    const std::string name = text("gemm ", facts_of(format).name);
    const auto scalar = [](float value) {
      if constexpr (narrow_element<T>) {
        return T{value}.bits();
      } else {
        return T{value};
      }
    };
    attempt(name, [&] {
      for (int64_t side = first_side;; side *= 2) {
        if (side > first_side) announce_(name);
        const timed_matrices m{q_, format, side};
        const double ours = seconds_per_call(q_, [&] {
          checked_gemm(q_, verifying::given(1), m.matrix(0), m.matrix(1), {}, m.matrix(2), {},
                       activation::none, math::standard);
        });
        const outcome theirs = time_clblast(name, [&, order = static_cast<std::size_t>(side)] {
          constexpr std::size_t start = 0;
          constexpr int plain = installed_clblast::not_transposed;
          clblast_.call(peer, installed_clblast::col_major, plain, plain, order, order, order, scalar(1),
                        m[0], start, order, m[1], start, order, scalar(0), m[2], start, order);
        });
        if (side < 4096 && std::max(ours, theirs.seconds) < 0.1 && fits(2 * side, format)) continue;
        return add_row(name, side, 2 * static_cast<double>(side * side * side), false, ours, theirs);
      }
    });
  }

  queue& q_;
  installed_clblast clblast_;
  callback<void(const std::string&)> announce_;
  callback<void(const std::string&)> take_;
  int64_t stream_side_ = 0;
  /// Bytes a second.
  double bandwidth_ = 0;
};

}  // namespace gblas::detail::reporting
