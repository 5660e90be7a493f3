// Random problems, most of them hostile. All are held as complex doubles, whatever they are solved in.
#pragma once

#include "felsic/matrix.hpp"
#include "testing/properties/dice.hpp"

namespace felsic::test {

using Z = std::complex<double>;

enum class Form : std::uint8_t { square, hermitian, rectangle };

/// What a solver takes.
struct Mould {
  Form form = Form::square;
  bool complex = false;
  bool single = false;
  /// Of A. Whichever way it is used, it is tall as often as wide.
  Index rows = 0;
  Index columns = 0;
  /// A square A gets one of the patterns of structure.hpp.
  bool structured = false;
};

/// op(A) X = B.
struct Problem {
  Matrix<Z> a;
  Matrix<Z> b;
  Op op = Op::none;
  /// By its making A is diagonally dominant, but for its scales, and so positive definite if it is Hermitian.
  bool dominant = false;
  /// By its making A is within a few roundings of a matrix of lower rank.
  bool singular = false;
  /// The rows or the columns have scales of their own.
  bool graded = false;
  /// A's entries, B's, or those of the factors may be too far apart, or too near the ends of the range, for X
  /// to be found.
  bool extreme = false;
  /// LU's factors of A as it stands grow exponentially, or overflow.
  bool unstable = false;
  /// By its making B is A times a modest X, but for rounding.
  bool consistent = false;
  /// X falls away by many decades, and elimination in double precision gets each component right.
  bool decaying = false;
};

/// Mostly small, since the faults that depend on values show there as well.
Mould draw_mould(Dice& dice, Form form, bool single, Index largest);
Problem draw_problem(Dice& dice, const Mould& mould, Op op);

/// Changes the upper triangle of a Hermitian A by a few roundings at the scale of its diagonal, as assembly
/// does. Entries at the ends of the range are left alone.
void round_asymmetrically(Dice& dice, Problem& problem);

/// Puts `value` in one part of some element. Returns false if there is none.
bool spoil(Dice& dice, View<Z> a, bool complex, double value);
bool all_finite(View<const Z> a);

}  // namespace felsic::test
