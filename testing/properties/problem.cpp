#include "testing/properties/problem.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "testing/properties/oracle.hpp"
#include "testing/properties/structure.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

class Maker {
 public:
  Maker(Dice& dice, const Mould& mould)
      : dice_(dice),
        mould_(mould),
        long_(std::max(mould.rows, mould.columns)),
        short_(std::min(mould.rows, mould.columns)),
        reach_(mould.single ? 100 : 997),
        row_scales_(mould.rows, 1),
        column_scales_(mould.columns, 1) {}

  Problem make(Op op) && {
    problem_.op = op;
    Matrix<Z> tall = draw_tall();
    if (mould_.structured) impose_structure(dice_, tall, !hermitian_form(), problem_);
    if (hermitian_form()) tall = made_hermitian(tall);
    const bool turned = mould_.rows == mould_.columns ? dice_.chance(0.5) : mould_.rows < mould_.columns;
    problem_.a = applied<Z>(turned ? Op::transpose : Op::none, tall);
    problem_.b = draw_right_hand_sides();
    if (!problem_.extreme) draw_scales();
    apply_scales();
    return std::move(problem_);
  }

 private:
  [[nodiscard]] bool hermitian_form() const { return mould_.form == Form::hermitian; }

  Matrix<Z> random(Index rows, Index columns) {
    const std::uint64_t seed = dice_.bits();
    return mould_.complex ? uniform<Z>(rows, columns, seed)
                          : converted<Z, double>(uniform<double>(rows, columns, seed));
  }

  template <class Change>
  static void change_each(View<Z> a, const Change& change) {
    for (Index j = 0; j < a.columns(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) a(i, j) = change(i, j, a(i, j));
    }
  }

  static void round_to_integers(View<Z> a, double largest) {
    change_each(a, [&](Index, Index, Z z) {
      return Z(std::rint(largest * z.real()), std::rint(largest * z.imag()));
    });
  }

  void scatter_exponents(View<Z> a) {
    const double spread = dice_.noted("spread", reach_ * dice_.one_of({0.02, 0.166, 0.5, 1.0}));
    change_each(a, [&](Index, Index, Z z) { return z * std::exp2(dice_.between(-spread, spread)); });
    problem_.extreme = true;
  }

  void thin_out(View<Z> a, bool keep_diagonal) {
    const double density = dice_.noted("a row", dice_.one_of({1, 2, 5})) / static_cast<double>(short_ + 1);
    change_each(
        a, [&](Index i, Index j, Z z) { return (keep_diagonal && i == j) || dice_.chance(density) ? z : 0; });
  }

  Matrix<Z> draw_tall() {
    using Kind = std::string_view;
    Matrix<Z> a = random(long_, short_);
    const Kind kind = dice_.noted(
        "A", short_ < 2 ? dice_.one_of<Kind>({"dominant", "integers", "wild"})
                        : dice_.one_of<Kind>({"dominant", "dominant", "dominant", "uniform", "conditioned",
                                              "conditioned", "dependent", "dependent", "integers",
                                              "triangular", "sparse", "sparse", "chain", "growth", "wild"}));
    if (kind == "dominant") make_dominant(a);
    if (kind == "conditioned") a = conditioned(a);
    if (kind == "dependent") make_dependent(a);
    if (kind == "integers") round_to_integers(a, dice_.one_of({1, 3, 100}));
    if (kind == "triangular") change_each(a, [](Index i, Index j, Z z) { return i >= j ? z : 0; });
    if (kind == "sparse") thin_out(a, dice_.chance(0.8));
    if (kind == "chain") {
      const double growth = dice_.noted("growth", dice_.one_of({0.5, 1.0, 2.0, 1e3}));
      change_each(a, [&](Index i, Index j, Z z) {
        return i == j ? 1 : i == j + 1 ? growth * (z / std::abs(z)) : 0;
      });
    }
    if (kind == "growth") {
      // Wilkinson's matrix, on which partial pivoting doubles the last column at each step.
      change_each(a, [&](Index i, Index j, Z z) {
        return j == short_ - 1 ? z + 2.0 : i == j ? 1 : i > j ? -1 : 0;
      });
      problem_.extreme = short_ > 20;
      problem_.unstable = true;
    }
    if (kind == "wild") {
      if (dice_.chance(0.3)) thin_out(a, true);
      scatter_exponents(a);
    }
    return a;
  }

  void make_dominant(View<Z> a) {
    if (dice_.chance(0.5)) thin_out(a, false);
    for (Index k = 0; k < short_; ++k) {
      double sum = 1;
      for (Index i = 0; i < long_; ++i) sum += modulus(a(i, k)) + (i < short_ ? modulus(a(k, i)) : 0);
      a(k, k) = 1.5 * sum;
    }
    problem_.dominant = true;
  }

  Matrix<Z> conditioned(View<const Z> a) {
    const double digits = dice_.noted("digits lost", dice_.between(0, mould_.single ? 10 : 20));
    gram_ = true;
    const double condition = std::pow(10, hermitian_form() ? digits / 2 : digits);
    const std::uint64_t seed = dice_.bits();
    Matrix<Z> square = mould_.complex ? with_condition<Z>(short_, condition, seed)
                                      : converted<Z, double>(with_condition<double>(short_, condition, seed));
    return long_ == short_ ? std::move(square) : product<Z>(a, square);
  }

  /// One column becomes a combination of a few others or of all, exactly, or but for rounding or a small gap.
  void make_dependent(View<Z> a) {
    const Index target = dice_.from(0, short_ - 1);
    const Matrix<Z> weights = random(short_, 1);
    if (dice_.chance(0.3)) thin_out(a, true);
    if (dice_.noted("in integers", dice_.chance(0.25))) {
      round_to_integers(a, 9);
      round_to_integers(weights, 3);
    }
    if (dice_.chance(0.5)) thin_out(weights, false);
    const double gap = dice_.noted("gap", dice_.chance(0.6) ? 0 : std::pow(10, -dice_.between(4, 16)));
    for (Index i = 0; i < long_; ++i) {
      Wide sum = Wide(a(i, target) * gap);
      for (Index j = 0; j < short_; ++j) sum += j == target ? 0 : Wide(a(i, j)) * Wide(weights[j]);
      a(i, target) = Z(sum);
    }
    problem_.singular = gap == 0;
    gram_ = true;
  }

  /// Aᴴ A, which is positive definite or nearly, or A's lower triangle and its mirror image.
  Matrix<Z> made_hermitian(View<const Z> a) {
    if (!gram_ && (problem_.dominant || problem_.extreme || dice_.chance(0.5)))
      return hermitian(Uplo::lower, a);
    return hermitian<Z>(Uplo::lower, product(a, a, Op::adjoint));
  }

  Matrix<Z> draw_right_hand_sides() {
    using Kind = std::string_view;
    const bool plain = problem_.op == Op::none;
    const Index rows = plain ? mould_.rows : mould_.columns;
    const Index count =
        dice_.noted("columns of B", dice_.one_of({1, 1, 1, 1, 1, 1, 2, 2, 3, 5, dice_.chance(0.2) ? 0 : 18}));
    Matrix<Z> b = random(rows, count);
    if (b.size() == 0) return b;
    const Kind kind = dice_.noted("B", dice_.one_of<Kind>({"uniform", "uniform", "image", "image", "unit",
                                                           "unit", "zero", "sparse", "wild"}));
    if (kind == "image" && short_ > 0) {
      const Matrix<Z> x = random(plain ? mould_.columns : mould_.rows, count);
      if (dice_.chance(0.5)) round_to_integers(x, 2);
      b = product<Z>(problem_.a, x, problem_.op);
    }
    if (kind == "unit") {
      fill<Z>(b, 0);
      for (Index j = 0; j < count; ++j) b(dice_.from(0, rows - 1), j) = 1;
    }
    if (kind == "zero") fill<Z>(column<Z>(b, dice_.from(0, count - 1)), 0);
    if (kind == "sparse") thin_out(b, false);
    if (kind == "wild") scatter_exponents(b);
    return b;
  }

  void draw_scales() {
    using Kind = std::string_view;
    const Kind kind = dice_.noted("scaling", dice_.one_of<Kind>({"none", "none", "none", "uniform", "uniform",
                                                                 "rows", "columns", "both", "edge"}));
    // Powers of two keep an exactly singular matrix so.
    const bool exact = dice_.chance(0.5);
    const auto scale = [&](double exponent) {
      return std::exp2(WideReal(exact ? std::rint(exponent) : exponent));
    };
    if (kind == "uniform" || kind == "edge") {
      const double top = mould_.single ? 127 : 1023;
      const double exponent =
          kind == "edge" ? dice_.one_of({top - dice_.between(0, 12), dice_.between(-0.05, 0.03) * top - top})
                         : dice_.one_of({-reach_, reach_, dice_.between(-reach_, reach_)});
      std::ranges::fill(problem_.op == Op::none ? row_scales_ : column_scales_,
                        scale(dice_.noted("by 2 to the", exponent)));
      problem_.extreme = kind == "edge";
      problem_.singular &= kind != "edge";
      problem_.unstable |= kind == "edge" && exponent > 0;
    } else if (kind != "none") {
      const bool both = kind == "both" || hermitian_form();
      const double spread = dice_.noted("spread", reach_ * dice_.one_of({0.01, 0.1, 1.0}) / (both ? 2 : 1));
      for (WideReal& each : row_scales_)
        each = both || kind == "rows" ? scale(dice_.between(-spread, spread)) : 1;
      for (WideReal& each : column_scales_)
        each = both || kind == "columns" ? scale(dice_.between(-spread, spread)) : 1;
      if (hermitian_form()) column_scales_ = row_scales_;
      problem_.graded = true;
      problem_.extreme = spread > reach_ / 4;
    }
    b_scales_ = problem_.op == Op::none ? row_scales_ : column_scales_;
    if (dice_.noted("B has its own scale", dice_.chance(0.2))) {
      std::ranges::fill(b_scales_,
                        scale(dice_.one_of({0.0, -reach_, reach_, dice_.between(-1.07, 1.02) * reach_})));
      problem_.extreme = true;
    }
  }

  /// The nearest finite number in the solver's precision.
  [[nodiscard]] Z stored(Wide z) const {
    const auto part = [&](WideReal value) -> double {
      const WideReal top =
          mould_.single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
      value = std::clamp(value, -top, top);
      return mould_.single ? static_cast<float>(value) : static_cast<double>(value);
    };
    return {part(z.real()), part(z.imag())};
  }

  void apply_scales() {
    b_scales_.resize(problem_.b.rows(), 1);
    change_each(problem_.a, [&](Index i, Index j, Z z) {
      return stored(Wide(z) * (row_scales_[i] * column_scales_[j]));
    });
    change_each(problem_.b, [&](Index i, Index, Z z) { return stored(Wide(z) * b_scales_[i]); });
  }

  Dice& dice_;
  Mould mould_;
  Index long_;
  Index short_;
  /// The exponent of 1e300, or of 1e30 in single precision.
  double reach_;
  /// A Hermitian matrix is to be made as Aᴴ A.
  bool gram_ = false;
  std::vector<WideReal> row_scales_;
  std::vector<WideReal> column_scales_;
  std::vector<WideReal> b_scales_;
  Problem problem_;
};

}  // namespace

Mould draw_mould(Dice& dice, Form form, bool single, Index largest) {
  const Index limit = dice.chance(0.02) ? largest : dice.one_of({3, 6, 6, 12, 12, 24, 40});
  Mould mould{.form = form, .complex = dice.noted("complex", dice.chance(0.4)), .single = single};
  mould.rows = mould.columns = dice.chance(0.005) ? 0 : dice.from(1, limit);
  if (form == Form::rectangle) mould.columns = dice.from(1, limit);
  dice.noted("rows", mould.rows);
  dice.noted("columns", mould.columns);
  return mould;
}

Problem draw_problem(Dice& dice, const Mould& mould, Op op) { return Maker(dice, mould).make(op); }

void round_asymmetrically(Dice& dice, Problem& problem) {
  if (problem.extreme) return;
  const Matrix<Z>& a = problem.a;
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < j; ++i) {
      const double scale = std::sqrt(std::abs(a(i, i))) * std::sqrt(std::abs(a(j, j)));
      if (a(i, j) != Z(0)) a(i, j) += dice.between(-0x1p-52, 0x1p-52) * scale;
    }
  }
}

bool spoil(Dice& dice, View<Z> a, bool complex, double value) {
  if (a.size() == 0) return false;
  const Index i = dice.from(0, a.rows() - 1);
  Z& element = a(i, dice.from(0, a.columns() - 1));
  element = complex && dice.chance(0.5) ? Z(element.real(), value) : Z(value, element.imag());
  return true;
}

bool all_finite(View<const Z> a) {
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (!std::isfinite(a(i, j).real()) || !std::isfinite(a(i, j).imag())) return false;
    }
  }
  return true;
}

}  // namespace felsic::test
