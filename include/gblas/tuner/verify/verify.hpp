#pragma once

#include <optional>

#include "gblas/runtime/rehearsal.hpp"
#include "gblas/tuner/tuning_writer.hpp"
#include "gblas/tuner/verify/arrays.hpp"
#include "gblas/tuner/verify/direct.hpp"
#include "gblas/tuner/verify/factors.hpp"
#include "gblas/tuner/verify/level1.hpp"
#include "gblas/tuner/verify/narrow.hpp"
#include "gblas/tuner/verify/products.hpp"
#include "gblas/tuner/verify/result.hpp"
#include "gblas/tuner/verify/sparse.hpp"
#include "gblas/tuner/verify/structured.hpp"

namespace gblas {
namespace detail::verifying {

/// A check, and the parameters that it runs with.
struct planned_check {
  known_check check;
  element_format format;
  streaming_parameters streaming;
  std::vector<tuning_entry> tuning;
  /// Empty for the queue's own.
  std::string parameters{};
};

/// What the user's queue has given up is open again, so that its failure is named.
inline device_facts reopened(device_facts device) {
  device.barred_loops = 0;
  device.allows_chaining = device.allows_ptx;
  return device;
}

inline check_list checks_of(element_format format, const device_facts& device) {
  check_list checks;
  if (is_for_products(format)) {
    add_narrow_checks(checks, format, device);
    return checks;
  }
  add_product_checks(checks, format, device);
  add_level1_checks(checks, format, device);
  add_array_checks(checks);
  add_structured_checks(checks, format);
  add_direct_checks(checks, format);
  add_factor_checks(checks, format);
  add_sparse_checks(checks, format);
  return checks;
}

inline std::vector<planned_check> plan_checks(const queue_state& user, kernel_family family,
                                              element_format format) {
  device_facts device = reopened(user.facts);
  const check_list checks = checks_of(format, device);

  device.is_cpu = user.streaming.is_serial == 0;
  streaming_parameters other_shapes = default_streaming(device);
  other_shapes.is_serial = as_int(device.is_cpu);
  std::vector<planned_check> planned;
  for (const known_check& check : checks) {
    if (check.family != family) continue;
    planned.push_back({check, format, user.streaming, user.tuning});
    if (check.has_two_shapes)
      planned.push_back(
          {check, format, other_shapes, {}, device.is_cpu ? "in a CPU's shapes" : "in a GPU's shapes"});
    // The checks are small, and would else never meet the kernels that were tuned for large sizes.
    for (tuning_entry entry : user.tuning) {
      const std::string sizes = describe(std::exchange(entry.sizes, {}));
      entry.within = 0;
      entry.excepted = 0;
      if (entry.family == family && entry.format == format && check.loop == nullptr && !sizes.empty())
        planned.push_back({check, format, user.streaming, {entry}, "as tuned for" + sizes});
    }
  }
  return planned;
}

/// RDNA 3's matrix instruction is off in a float's last bits even for small integers. A wrong term is off by
/// at least 1.
inline double slack_of(const planned_check& planned, const device_facts& device) {
  const known_check& check = planned.check;
  // Of 8 bits or fewer, only a quantised matrix's checks reach the unit, as a copy in half.
  const bool may_multiply = is_for_products(planned.format)
                                ? is_quantized(planned.format) && check.run == check_narrow_gemm
                                : check.family == kernel_family::gemm ||
                                      check.family == kernel_family::copy ||
                                      check.family == kernel_family::solve;
  const bool may_use_wmma =
      check.loop != nullptr ? check.loop == &wmma_loop : may_multiply && is_open(wmma_loop, device);
  return device.architecture == architecture::rdna3 && facts_of(planned.format).is_narrow() && may_use_wmma
             ? 0x1p-10
             : 0;
}

/// Runs checks in a context of its own, since on some drivers one bad kernel spoils a context for good.
class verifier {
 public:
  explicit verifier(const queue& user) : user_(user), facts_(reopened(state_of(user).facts)) {}

  /// Those of the check's kernels that are not built yet. A failure is left for run().
  std::vector<kernel_variant> kernels_of(const planned_check& planned) try {
    trial t = start(planned);
    return kernels_wanted_by(state_of(t.q), [&] { planned.check.run(t); });
  } catch (const error&) {
    return {};
  }

  void build_ahead(const std::vector<planned_check>& group) {
    std::vector<kernel_variant> wanted;
    for (const planned_check& planned : group) {
      for (const kernel_variant& variant : kernels_of(planned)) {
        if (std::find(wanted.begin(), wanted.end(), variant) == wanted.end()) wanted.push_back(variant);
      }
    }
    if (own_) build_together(state_of(*own_), wanted);
  }

  void run(const planned_check& planned, verify_result& result) {
    std::optional<trial> t;
    const auto finding = [&](std::string_view problem) {
      const main_loop* const loop = t ? t->loop : planned.check.loop;
      return verify_finding{planned.check.family,
                            std::string{planned.check.routine},
                            std::string{facts_of(planned.format).name},
                            std::string{loop != nullptr ? loop->name : ""},
                            planned.parameters,
                            std::string{trimmed(problem)}};
    };
    ++result.checks;
    try {
      planned.check.run(t.emplace(start(planned)));
      own_->finish();
      require_nothing_given_up(planned.format);
      if (const int limit = new_group_limit(); limit > 0)
        result.fallbacks.push_back(finding(text("the driver takes work-groups of at most ", limit)));
    } catch (const error& failure) {
      result.failures.push_back(finding(failure.what()));
      if (planned.check.loop != nullptr) failed_loops(planned.format) |= 1U << number_of(*planned.check.loop);
      if (dynamic_cast<const driver_error*>(&failure) != nullptr) own_.reset();
    }
  }

 private:
  /// No check inherits what another has forced, given up or fallen back to.
  trial start(const planned_check& planned) {
    if (!own_) own_ = is_on_cuda(user_) ? sibling_of(user_) : queue{user_.device()};
    if (!compiler_) compiler_ = state_of(user_).device->hold_compiler();
    queue_state& q = state_of(*own_);
    q.facts = facts_;
    // The other routines are still checked, on the loop that a user's queue would go on to.
    if (planned.check.loop == nullptr) q.facts.barred_loops = failed_loops(planned.format);
    q.streaming = planned.streaming;
    q.retune(planned.tuning);
    q.force({});
    q.group_limits.fill(facts_.max_group_size);
    q.allows_fallback = true;
    return {*own_, planned.format, planned.check.loop, planned.check.math, slack_of(planned, q.facts)};
  }

  void require_nothing_given_up(element_format format) {
    const device_facts& now = state_of(*own_).facts;
    constexpr std::string_view hint = ", which failed and was given up; GBLAS_LOG=1 says why";
    for (const main_loop* loop : main_loops) {
      if (((now.barred_loops & ~failed_loops(format)) >> number_of(*loop) & 1) != 0)
        fail<error>("it needs a kernel of the ", loop->name, " loop", hint);
    }
    if (now.allows_chaining != facts_.allows_chaining) fail<error>("it needs the chained kernel", hint);
  }

  /// 0 unless the driver refused some work-group.
  [[nodiscard]] int new_group_limit() const {
    const auto& limits = state_of(*own_).group_limits;
    const int least = *std::min_element(limits.begin(), limits.end());
    return least < facts_.max_group_size ? least : 0;
  }

  unsigned& failed_loops(element_format format) { return failed_loops_[static_cast<std::size_t>(format)]; }

  const queue& user_;
  device_facts facts_;
  std::shared_ptr<void> compiler_;
  std::optional<queue> own_;
  /// As device_facts::barred_loops.
  std::array<unsigned, named_format_count> failed_loops_{};
};

inline bool selects(const verify_options& options, kernel_family family) {
  return options.families.empty() ||
         std::find(options.families.begin(), options.families.end(), family) != options.families.end();
}

inline bool selects(const verify_options& options, element_format format, const device_facts& device) {
  if (options.types.empty()) return device.has_fp64 || !facts_of(format).needs_fp64;
  return std::find(options.types.begin(), options.types.end(), facts_of(format).name) != options.types.end();
}

/// The checks of each family and type. Throws if the options are wrong.
inline std::vector<std::vector<planned_check>> plan_groups(const queue_state& user,
                                                           const verify_options& options) {
  for (const kernel_family family : options.families) {
    if (family < kernel_family::gemm || family > kernel_family::sparse)
      fail("verify: there is no kernel_family number ", static_cast<int>(family));
  }
  for (const std::string& type : options.types) {
    if (facts_of(format_named(type)).needs_fp64 && !user.facts.has_fp64)
      fail<unsupported>("verify: ", user.facts.name, " has no double precision (cl_khr_fp64)");
  }
  std::vector<std::vector<planned_check>> groups;
  for (std::size_t place = 0; place < named_format_count * family_names.size(); ++place) {
    const auto format = static_cast<element_format>(place / family_names.size());
    const auto family = static_cast<kernel_family>(place % family_names.size());
    if (!selects(options, family) || !selects(options, format, user.facts)) continue;
    if (groups.emplace_back(plan_checks(user, family, format)).empty()) groups.pop_back();
  }
  if (groups.empty()) fail("verify: those families have none of those types");
  return groups;
}

}  // namespace detail::verifying

/// Runs known-answer checks of the kernels on the queue's device, with the queue's tuning, and waits for
/// them. A wrong result, a failed build and a failed launch are all results. The queue itself is not used.
[[nodiscard]] inline verify_result verify(const queue& q, const verify_options& options = {}) {
  using namespace detail::verifying;
  verifier checker{q};
  verify_result result;
  for (const std::vector<planned_check>& group : plan_groups(detail::state_of(q), options)) {
    if (options.progress)
      options.progress(group[0].check.family, std::string{facts_of(group[0].format).name}, result);
    checker.build_ahead(group);
    for (const planned_check& planned : group) checker.run(planned, result);
  }
  return result;
}

}  // namespace gblas
