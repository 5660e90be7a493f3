/* Overloads, in C++11, that give a routine the forms that it had before MAGMA 2: with no queue, and with
 * letters for its options. */
#pragma once

#include "converters.h"
#include "runtime.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
namespace felsic_magma {

template <class Enum, Enum (*from_letter)(char)>
struct Option {
  Option(Enum option) : value(option) {}
  Option(char letter) : value(from_letter(letter)) {}
  operator Enum() const { return value; }
  Enum value;
};

/* What a caller may pass for a parameter. */
template <class Parameter>
struct Given {
  using Type = Parameter;
};
#define FELSIC_MAGMA_ACCEPT_LETTER(name, Enum)       \
  template <>                                        \
  struct Given<Enum> {                               \
    using Type = Option<Enum, magma_##name##_const>; \
  };
FELSIC_MAGMA_OPTIONS(FELSIC_MAGMA_ACCEPT_LETTER)

/* Moves parameters from `Rest` into the signature until it meets the queue. The deleted overloads leave
 * a call in the current form to the routine itself. */
template <class Signature, class... Rest>
struct Split;
template <class Result, class... Before, class Next, class... Rest>
struct Split<Result(Before...), Next, Rest...> : Split<Result(Before..., Next), Rest...> {};

template <class Result, class... All>
struct Split<Result(All...)> {
  using Routine = Result (*)(All...);
  static void call(Routine, All...) = delete;
  template <int = 0>
  static Result call(Routine routine, typename Given<All>::Type... all) {
    return routine(all...);
  }
};

template <class Result, class... Before, class... After>
struct Split<Result(Before...), magma_queue_t, After...> {
  using Routine = Result (*)(Before..., magma_queue_t, After...);
  static Result call(Routine routine, typename Given<Before>::Type... before, After... after) {
    return routine(before..., magmablasGetQueue(), after...);
  }
  static void call(Routine, Before..., magma_queue_t, After...) = delete;
  template <int = 0>
  static Result call(Routine routine, typename Given<Before>::Type... before, magma_queue_t queue,
                     After... after) {
    return routine(before..., queue, after...);
  }
};

template <class Signature>
struct Forms;
template <class Result, class... Parameters>
struct Forms<Result(Parameters...)> : Split<Result(), Parameters...> {};

}  // namespace felsic_magma

#define FELSIC_MAGMA_OLD_FORMS(Result, name, parameters)                                 \
  template <class... Arguments>                                                          \
  auto name(Arguments&&... arguments)                                                    \
      -> decltype(felsic_magma::Forms<Result parameters>::call(nullptr, arguments...)) { \
    return felsic_magma::Forms<Result parameters>::call(name, arguments...);             \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
