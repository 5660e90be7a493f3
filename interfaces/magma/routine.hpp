// Defines an exported routine from the names of its parameters. Their types come from the public header.
//
//   ROUTINE(NAME(getrf_nopiv_gpu), m, n, dA, ldda, info) {
//     return getrf_nopiv(call.queue(), call.matrix(dA, ldda, {m, n}));
//   }
//
// In the body each parameter is an `Argument`. What it returns or throws becomes the result and `info`.
#pragma once

#include <bit>
#include <tuple>

#include "interfaces/magma/call.hpp"
#include "interfaces/magma/failure.hpp"

namespace felsic::magma {

template <class Function>
struct Signature;
template <class R, class... Parameters>
struct Signature<R(Parameters...)> {
  using Result = R;
  using BodyResult = std::conditional_t<std::same_as<R, magma_int_t>, Index, Native<R>>;
  template <int Position>
  using Parameter = std::tuple_element_t<Position - 1, std::tuple<Parameters...>>;
};

template <class Theirs>
Argument<Native<Theirs>> argument(int position, std::string_view name, const Theirs& value) {
  return {{position, name}, native(value)};
}

inline void find_info(magma_int_t*&, const Label&) {}
inline void find_info(magma_int_t*& info, Argument<magma_int_t*> argument) {
  if (argument.name == "info") info = &*argument;
}

/// A routine whose result is a number returns NaN when it fails.
template <class Result, class Body, class... Values>
Result run(const char* routine, Body (*body)(Call&, Argument<Values>...),
           Argument<Values>... arguments) noexcept {
  magma_int_t unasked = 0;
  magma_int_t* info = &unasked;
  std::conditional_t<std::is_void_v<Body>, int, Body> result{};
  try {
    (find_info(info, arguments), ...);
    *info = 0;
    Call call;
    (call.admit(arguments), ...);
    if constexpr (std::is_void_v<Body>)
      body(call, arguments...);
    else
      result = body(call, arguments...);
    call.finish();
    if constexpr (std::same_as<Body, Index>) *info = static_cast<magma_int_t>(result);
  } catch (...) {
    *info = report_failure(routine);
    if constexpr (Scalar<Body>) result = std::numeric_limits<RealOf<Body>>::quiet_NaN();
  }
  if constexpr (std::same_as<Body, Index>)
    return *info;
  else if constexpr (Scalar<Body>)
    return std::bit_cast<Result>(result);
}

}  // namespace felsic::magma

// NOLINTBEGIN(bugprone-macro-parentheses)
// EACH(M, f, x, y) is M(f, 1, x), M(f, 1 + 1, y), for up to 27 names.
#define EACH(M, f, ...) RESCAN_9(RESCAN_9(RESCAN_9(EACH_FROM(M, f, 1, __VA_ARGS__))))
#define EACH_FROM(M, f, i, x, ...) M(f, i, x) __VA_OPT__(, EACH_AGAIN PARENTHESES(M, f, i + 1, __VA_ARGS__))
#define EACH_AGAIN() EACH_FROM
#define PARENTHESES ()
#define RESCAN_9(...) RESCAN_3(RESCAN_3(RESCAN_3(__VA_ARGS__)))
#define RESCAN_3(...) RESCAN(RESCAN(__VA_ARGS__))
#define RESCAN(...) __VA_ARGS__

#define PARAMETER_OF(f, i) Signature<decltype(::f)>::Parameter<i>
#define AS_PARAMETER(f, i, x) PARAMETER_OF(f, i) x
#define AS_BODY_PARAMETER(f, i, x) [[maybe_unused]] Argument<Native<PARAMETER_OF(f, i)>> x
#define AS_ARGUMENT(f, i, x) argument(i, #x, x)

/// Within felsic::magma. Another body calls this one as `bodies::NAME(call, ...)`.
#define ROUTINE(f, ...)                                                                                   \
  namespace bodies {                                                                                      \
  static Signature<decltype(::f)>::BodyResult f(Call& call, EACH(AS_BODY_PARAMETER, f, __VA_ARGS__));     \
  }                                                                                                       \
  extern "C" Signature<decltype(::f)>::Result f(EACH(AS_PARAMETER, f, __VA_ARGS__)) {                     \
    return run<Signature<decltype(::f)>::Result>(__func__, bodies::f, EACH(AS_ARGUMENT, f, __VA_ARGS__)); \
  }                                                                                                       \
  Signature<decltype(::f)>::BodyResult bodies::f([[maybe_unused]] Call& call,                             \
                                                 EACH(AS_BODY_PARAMETER, f, __VA_ARGS__))

/// Another name for a routine. The names of its arrays say where they live.
#define SYNONYM(f, original, ...) \
  ROUTINE(f, __VA_ARGS__) { return bodies::original(call, __VA_ARGS__); }
// NOLINTEND(bugprone-macro-parentheses)

// For the files in each/, which are included once for each precision.
#define NAME(stem) FELSIC_NAME(magma_, stem)
#define BLAS(stem) FELSIC_NAME(magmablas_, stem)
#define SCALAR Native<FELSIC_T>
