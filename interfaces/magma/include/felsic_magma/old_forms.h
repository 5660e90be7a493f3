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

template <int K, class First, class... Rest>
struct Nth : Nth<K - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> : Given<First> {};

template <class Signature>
struct WithLetters;
template <class Result, class... All>
struct WithLetters<Result(All...)> {
  using Returned = Result;
  template <int K>
  using Parameter = typename Nth<K, All...>::Type;
  template <Result (*routine)(All...)>
  static Result call(All... all) {
    return routine(all...);
  }
};

/* Moves parameters from `Rest` into the signature until it meets the queue. Empty if there is none. */
template <class Signature, class... Rest>
struct Split {};
template <class Result, class... Before, class Next, class... Rest>
struct Split<Result(Before...), Next, Rest...> : Split<Result(Before..., Next), Rest...> {};
template <class Result, class... Before, class... After>
struct Split<Result(Before...), magma_queue_t, After...> : WithLetters<Result(Before..., After...)> {
  template <Result (*routine)(Before..., magma_queue_t, After...)>
  static Result call(Before... before, After... after) {
    return routine(before..., magmablasGetQueue(), after...);
  }
};

template <class Signature>
struct WithoutQueue;
template <class Result, class... All>
struct WithoutQueue<Result(All...)> : Split<Result(), All...> {};

}  // namespace felsic_magma

/* The parameters are spelled out, since a deduced one would take NULL and 0 for integers. */
#define FELSIC_MAGMA_LIST_0(X)
#define FELSIC_MAGMA_LIST_1(X) X(0)
#define FELSIC_MAGMA_LIST_2(X) FELSIC_MAGMA_LIST_1(X), X(1)
#define FELSIC_MAGMA_LIST_3(X) FELSIC_MAGMA_LIST_2(X), X(2)
#define FELSIC_MAGMA_LIST_4(X) FELSIC_MAGMA_LIST_3(X), X(3)
#define FELSIC_MAGMA_LIST_5(X) FELSIC_MAGMA_LIST_4(X), X(4)
#define FELSIC_MAGMA_LIST_6(X) FELSIC_MAGMA_LIST_5(X), X(5)
#define FELSIC_MAGMA_LIST_7(X) FELSIC_MAGMA_LIST_6(X), X(6)
#define FELSIC_MAGMA_LIST_8(X) FELSIC_MAGMA_LIST_7(X), X(7)
#define FELSIC_MAGMA_LIST_9(X) FELSIC_MAGMA_LIST_8(X), X(8)
#define FELSIC_MAGMA_LIST_10(X) FELSIC_MAGMA_LIST_9(X), X(9)
#define FELSIC_MAGMA_LIST_11(X) FELSIC_MAGMA_LIST_10(X), X(10)
#define FELSIC_MAGMA_LIST_12(X) FELSIC_MAGMA_LIST_11(X), X(11)
#define FELSIC_MAGMA_LIST_13(X) FELSIC_MAGMA_LIST_12(X), X(12)
#define FELSIC_MAGMA_LIST_14(X) FELSIC_MAGMA_LIST_13(X), X(13)
#define FELSIC_MAGMA_LIST_15(X) FELSIC_MAGMA_LIST_14(X), X(14)
#define FELSIC_MAGMA_LIST_16(X) FELSIC_MAGMA_LIST_15(X), X(15)
#define FELSIC_MAGMA_LIST_17(X) FELSIC_MAGMA_LIST_16(X), X(16)
#define FELSIC_MAGMA_LIST_18(X) FELSIC_MAGMA_LIST_17(X), X(17)
#define FELSIC_MAGMA_LIST_19(X) FELSIC_MAGMA_LIST_18(X), X(18)
#define FELSIC_MAGMA_LIST_20(X) FELSIC_MAGMA_LIST_19(X), X(19)
#define FELSIC_MAGMA_LIST_21(X) FELSIC_MAGMA_LIST_20(X), X(20)
#define FELSIC_MAGMA_LIST_22(X) FELSIC_MAGMA_LIST_21(X), X(21)
#define FELSIC_MAGMA_LIST_23(X) FELSIC_MAGMA_LIST_22(X), X(22)
#define FELSIC_MAGMA_LIST_24(X) FELSIC_MAGMA_LIST_23(X), X(23)
#define FELSIC_MAGMA_LIST_25(X) FELSIC_MAGMA_LIST_24(X), X(24)
#define FELSIC_MAGMA_LIST_26(X) FELSIC_MAGMA_LIST_25(X), X(25)
#define FELSIC_MAGMA_LIST_27(X) FELSIC_MAGMA_LIST_26(X), X(26)
#define FELSIC_MAGMA_28TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, aa, \
                          count, ...)                                                                       \
  FELSIC_MAGMA_LIST_##count
#define FELSIC_MAGMA_ALL(...)                                                                               \
  FELSIC_MAGMA_28TH(__VA_ARGS__, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, \
                    8, 7, 6, 5, 4, 3, 2, 1, )
#define FELSIC_MAGMA_ALL_BUT_ONE(...)                                                                      \
  FELSIC_MAGMA_28TH(__VA_ARGS__, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, \
                    7, 6, 5, 4, 3, 2, 1, 0, )
#define FELSIC_MAGMA_PARAMETER(k) typename Form::template Parameter<k> argument##k
#define FELSIC_MAGMA_ARGUMENT(k) argument##k

/* A template, so that a call in the current form prefers the routine itself. */
#define FELSIC_MAGMA_OVERLOAD(Kind, Signature, name, LIST)         \
  template <class Form = felsic_magma::Kind<Signature>>            \
  typename Form::Returned name(LIST(FELSIC_MAGMA_PARAMETER)) {     \
    return Form::template call<name>(LIST(FELSIC_MAGMA_ARGUMENT)); \
  }
#define FELSIC_MAGMA_OLD_FORMS(Result, name, parameters)                                   \
  FELSIC_MAGMA_OVERLOAD(WithLetters, Result parameters, name, FELSIC_MAGMA_ALL parameters) \
  FELSIC_MAGMA_OVERLOAD(WithoutQueue, Result parameters, name, FELSIC_MAGMA_ALL_BUT_ONE parameters)
/* NOLINTEND(bugprone-macro-parentheses) */
