// Hundreds of calls must take seconds, and the libraries must take turns within a call, so this suite keeps
// its own clock.

#include "mixed/suite.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "gblas/runtime/rehearsal.hpp"
#include "gblas/tuner/compile_ahead.hpp"
#include "mixed/draw.hpp"

namespace bench {
namespace {

constexpr int turns = 5;
constexpr double microseconds_a_turn = 2500;

template <class Work>
double microseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
}

/// One library's times for one call.
class contender {
 public:
  /// Makes the first call, and throws if its result is wrong.
  explicit contender(measurement job) : job_(std::move(job)) {
    const std::vector<array_spec> specs = job_.specs();
    data_ = job_.where->room_for(specs);
    job_.where->fill(data_, specs);
    first_ = time(1);
    if (!job_.is_right(*job_.where, data_, job_.is_ours())) throw std::runtime_error{"wrong result"};
    // The first estimate is mostly the wait.
    for (int estimate = 0; estimate < 2 && (estimate == 0 || calls_a_turn_ > 1); ++estimate)
      calls_a_turn_ = static_cast<int>(std::ceil(microseconds_a_turn / time(std::min(calls_a_turn_, 32))));
  }

  void take_turn() {
    // The device takes a while to change between the libraries' contexts.
    if (calls_a_turn_ > 1) time(1);
    times_.push_back(time(calls_a_turn_));
    std::ranges::sort(times_);
  }

  [[nodiscard]] const std::string& library() const { return job_.library; }
  [[nodiscard]] double median() const { return times_[times_.size() / 2]; }
  [[nodiscard]] double first_calls_delay() const { return std::max(first_ - median(), 0.0); }

 private:
  double time(int calls) {
    const double all = microseconds_of([&] {
      for (int made = 0; made < calls; ++made) job_.run(data_);
      job_.where->wait();
    });
    return all / calls;
  }

  measurement job_;
  arrays data_;
  double first_ = 0;
  int calls_a_turn_ = 1;
  std::vector<double> times_;
};

class mixed_suite {
 public:
  mixed_suite(const harness& all, queue_backend& device, const options& wanted)
      : all_(all), q_(device.queue()), wanted_(wanted), calls_(mixed_calls(wanted)) {}

  /// Returns the results as JSON.
  std::string run() {
    json_ << "{\"context\": {";
    const char* comma = "";
    for (const auto& [name, runner] : all_.libraries())
      json_ << std::exchange(comma, ", ") << std::quoted(name) << ": " << std::quoted(runner->version());
    const double ahead = microseconds_of([&] { compile_ahead(); });
    json_ << "},\n\"start\": {\"seed\": " << wanted_.seed
          << ", \"caches\": " << std::quoted(wanted_.starts_cold ? "empty" : "kept")
          << ", \"ahead\": " << std::quoted(wanted_.ahead) << ", \"kernels\": " << programs_.compilations()
          << ", \"seconds\": " << ahead / 1e6 << "},\n\"calls\": [";
    comma = "\n";
    for (const mixed_call& drawn : calls_) {
      json_ << std::exchange(comma, ",\n");
      measure(drawn);
    }
    json_ << "]}\n";
    return json_.str();
  }

  void compile_share() {
    gblas::detail::queue_state& state = gblas::detail::state_of(q_);
    const std::shared_ptr<void> compiler = state.device->hold_compiler();
    const auto kernels = kernels_wanted_by(state, [&] { make_our_calls(); });
    for (int64_t index = wanted_.share - 1; index < std::ssize(kernels); index += wanted_.shares)
      state.device->compile(kernels[static_cast<std::size_t>(index)], state.logs);
  }

  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  [[nodiscard]] std::vector<measurement> measurements_of(const mixed_call& drawn) const {
    return std::visit([&](const auto& job) { return all_.measurements_of(job); }, drawn.job);
  }

  void compile_ahead() {
    if (wanted_.ahead == "none") return;
    gblas::compile_ahead(q_, [&] { make_our_calls(); });
  }

  void make_our_calls() const {
    for (const mixed_call& drawn : calls_) {
      for (const measurement& job : measurements_of(drawn)) {
        if (job.is_ours()) job.run(job.where->room_for(job.specs()));
      }
    }
  }

  void measure(const mixed_call& drawn) {
    const std::string name = std::visit([](const auto& job) { return job.name(); }, drawn.job);
    const int compiled_before = programs_.compilations();
    std::vector<contender> contenders;
    bool is_failed = false;
    for (const measurement& job : measurements_of(drawn)) {
      try {
        contenders.emplace_back(job);
      } catch (const std::exception& failure) {
        std::cerr << name << '/' << job.library << ": " << failure.what() << '\n';
        is_failed = is_failed || job.is_ours();
      }
    }
    has_failed_ = has_failed_ || is_failed;
    for (int turn = 0; turn < turns; ++turn) {
      for (contender& next : contenders) next.take_turn();
    }

    const int compiled = programs_.compilations() - compiled_before;
    double delay = 0;
    json_ << "{\"name\": " << std::quoted(name) << ", \"kind\": " << std::quoted(drawn.kind)
          << ", \"times\": {";
    std::cout << std::left << std::setw(44) << name << std::right << std::fixed << std::setprecision(1);
    const char* comma = "";
    for (const contender& timed : contenders) {
      json_ << std::exchange(comma, ", ") << std::quoted(timed.library()) << ": " << timed.median();
      std::cout << "  " << timed.library() << std::setw(10) << timed.median() << " us";
      if (timed.library() == "gblas") delay = timed.first_calls_delay();
    }
    json_ << "}, \"compiled\": " << compiled << ", \"delay\": " << delay / 1e6
          << ", \"is_failed\": " << std::boolalpha << is_failed << "}";
    if (compiled > 0) std::cout << "  compiled " << compiled << " in " << delay / 1e3 << " ms";
    std::cout << std::endl;
  }

  const harness& all_;
  gblas::queue& q_;
  const options& wanted_;
  std::vector<mixed_call> calls_;
  const gblas::detail::program_table& programs_ = gblas::detail::state_of(q_).device->programs();
  std::ostringstream json_;
  bool has_failed_ = false;
};

}  // namespace

bool run_mixed_suite(const harness& all, queue_backend& device, const options& wanted,
                     const std::string& results_file) {
  mixed_suite suite{all, device, wanted};
  if (wanted.shares > 0) {
    suite.compile_share();
    return true;
  }
  std::ofstream file;
  if (!results_file.empty()) {
    file.open(results_file);
    if (!file) gblas::detail::fail("cannot write ", results_file);
  }
  const std::string json = suite.run();
  if (file.is_open() && !(file << json << std::flush)) gblas::detail::fail("cannot write ", results_file);
  return !suite.has_failed();
}

}  // namespace bench
