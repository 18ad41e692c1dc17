#pragma once

namespace gblas::detail {

template <class Signature>
class callback;

/// Refers to a lambda, which must outlive it. It takes far less time to compile than a std::function.
template <class Result, class... Parameters>
class callback<Result(Parameters...)> {
 public:
  template <class Lambda>
  callback(const Lambda& lambda) : lambda_(&lambda), call_(call<Lambda>) {}

  Result operator()(Parameters... arguments) const { return call_(lambda_, arguments...); }

 private:
  template <class Lambda>
  static Result call(const void* lambda, Parameters... arguments) {
    return (*static_cast<const Lambda*>(lambda))(arguments...);
  }

  const void* lambda_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace gblas::detail
