#include "testing/properties/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

namespace felsic::test {
namespace {

using Limits = std::numeric_limits<WideReal>;
static_assert(Limits::digits >= 64 && Limits::max_exponent >= 16384);

WideReal square_of(Wide z) { return z.real() * z.real() + z.imag() * z.imag(); }

/// A sum without any rounding, as Shewchuk's list of parts that do not overlap.
class ExactSum {
 public:
  explicit ExactSum(WideReal first) : parts_{first} {}

  /// By Dekker's splitting.
  void add_product(WideReal a, WideReal b) {
    if (a == 0 || b == 0) return;
    const WideReal a_high = high_half(a);
    const WideReal b_high = high_half(b);
    const WideReal a_low = a - a_high;
    const WideReal b_low = b - b_high;
    const WideReal product = a * b;
    add(a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low);
    add(product);
  }
  [[nodiscard]] WideReal value() const { return std::accumulate(parts_.begin(), parts_.end(), WideReal{0}); }

 private:
  static WideReal high_half(WideReal a) {
    const WideReal shifted = a * static_cast<WideReal>((1ULL << ((Limits::digits + 1) / 2)) + 1);
    return shifted - (shifted - a);
  }

  void add(WideReal term) {
    std::size_t kept = 0;
    for (const WideReal part : parts_) {
      const WideReal sum = term + part;
      const WideReal taken = sum - term;
      const WideReal lost = (term - (sum - taken)) + (part - taken);
      if (lost != 0 && std::isfinite(lost)) parts_[kept++] = lost;
      term = sum;
    }
    parts_.resize(kept);
    parts_.push_back(term);
  }

  std::vector<WideReal> parts_;
};

/// b, less any number of products A x.
class ExactResidual {
 public:
  explicit ExactResidual(const WideVector& b) {
    for (const Wide z : b) rows_.emplace_back(z.real(), z.imag());
  }

  WideVector subtract(const WideMatrix& a, const WideVector& x) {
    WideVector r(rows_.size());
    for (std::size_t i = 0; i < r.size(); ++i) {
      auto& [real, imaginary] = rows_[i];
      for (std::size_t j = 0; j < x.size(); ++j) {
        real.add_product(a[i][j].real(), -x[j].real());
        real.add_product(a[i][j].imag(), x[j].imag());
        imaginary.add_product(a[i][j].real(), -x[j].imag());
        imaginary.add_product(a[i][j].imag(), -x[j].real());
      }
      r[i] = {real.value(), imaginary.value()};
    }
    return r;
  }

 private:
  std::vector<std::pair<ExactSum, ExactSum>> rows_;
};

struct Exponents {
  std::vector<int> rows;
  std::vector<int> columns;
};

/// Powers of two that leave no element of A far above 1, and one near 1 in each row and column. They are the
/// duals of the transversal of largest product (Olschowka and Neumaier, 1996), found by the Hungarian method.
/// Empty if A has no transversal.
std::optional<Exponents> transversal_exponents(const WideMatrix& a) {
  constexpr int unreached = std::numeric_limits<int>::max();
  const std::size_t n = a.size();
  // Column n is the root of each search, and row n stands for none.
  Exponents duals{.rows = std::vector<int>(n), .columns = std::vector<int>(n + 1)};
  std::vector<std::size_t> row_of(n + 1, n);
  for (std::size_t root = 0; root < n; ++root) {
    std::vector<int> slack(n + 1, unreached);
    std::vector<std::size_t> parent(n + 1, n);
    std::vector<bool> in_tree(n + 1);
    std::size_t column = n;
    for (row_of[n] = root; row_of[column] != n;) {
      in_tree[column] = true;
      const std::size_t i = row_of[column];
      std::size_t nearest = n;
      for (std::size_t j = 0; j < n; ++j) {
        if (in_tree[j]) continue;
        const int cost =
            a[i][j] == Wide(0) ? unreached : -std::ilogb(size_of(a[i][j])) - duals.rows[i] - duals.columns[j];
        if (cost < slack[j]) std::tie(slack[j], parent[j]) = std::pair(cost, column);
        if (slack[j] < slack[nearest]) nearest = j;
      }
      if (nearest == n) return std::nullopt;
      const int step = slack[nearest];
      for (std::size_t j = 0; j <= n; ++j) {
        if (in_tree[j]) {
          duals.rows[row_of[j]] += step;
          duals.columns[j] -= step;
        } else if (slack[j] != unreached) {
          slack[j] -= step;
        }
      }
      column = nearest;
    }
    for (; column != n; column = parent[column]) row_of[column] = row_of[parent[column]];
  }
  duals.columns.pop_back();
  return duals;
}

}  // namespace

WideReal size_of(Wide z) { return z.imag() == 0 ? std::abs(z.real()) : std::sqrt(square_of(z)); }

WideReal largest(const WideVector& v) {
  WideReal result = 0;
  for (const Wide z : v) {
    const WideReal size = size_of(z);
    if (size > result || std::isnan(size)) result = size;
  }
  return result;
}

WideReal length(const WideVector& v) {
  WideReal squares = 0;
  for (const Wide z : v) squares += square_of(z);
  return std::sqrt(squares);
}

WideReal largest_row_sum(const WideMatrix& a) {
  return a.empty() ? 0 : largest(moduli_product(a, WideVector(a.front().size(), 1)));
}

WideMatrix widened(View<const std::complex<double>> a, Op op) {
  WideMatrix rows(op == Op::none ? a.rows() : a.columns(),
                  WideVector(op == Op::none ? a.columns() : a.rows()));
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i)
      (op == Op::none ? rows[i][j] : rows[j][i]) = op == Op::adjoint ? std::conj(a(i, j)) : a(i, j);
  }
  return rows;
}

WideVector widened_column(View<const std::complex<double>> a, Index j) {
  return widened(a.block(0, j, a.rows(), 1), Op::transpose).front();
}

WideMatrix adjoint(const WideMatrix& a) {
  WideMatrix result(a.empty() ? 0 : a.front().size(), WideVector(a.size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < result.size(); ++j) result[j][i] = std::conj(a[i][j]);
  }
  return result;
}

WideVector residual(const WideMatrix& a, const WideVector& x, const WideVector& b) {
  return ExactResidual(b).subtract(a, x);
}

WideVector moduli_product(const WideMatrix& a, const WideVector& x) {
  WideVector d(a.size());
  for (std::size_t j = 0; j < x.size(); ++j) {
    const WideReal size = size_of(x[j]);
    for (std::size_t i = 0; i < a.size(); ++i) d[i] += size_of(a[i][j]) * size;
  }
  return d;
}

Reference::Reference(WideMatrix a, bool balance)
    : a_(std::move(a)),
      lu_(a_),
      row_scales_(a_.size(), 1),
      column_scales_(a_.size(), 1),
      row_order_(a_.size()) {
  std::iota(row_order_.begin(), row_order_.end(), 0);
  column_order_ = row_order_;
  if (balance) {
    scale_by_transversal();
    balance_lines();
  }
  eliminate();
}

// Sinkhorn's iteration alone is far too slow for a reducible matrix whose entries are far apart. Elimination
// then leaves pivots of mere rounding, under which the corrections are small though x is wrong.
void Reference::scale_by_transversal() {
  const std::optional<Exponents> exponents = transversal_exponents(a_);
  const auto leaves_range = [](int exponent) { return std::abs(exponent) > Limits::max_exponent / 4; };
  if (!exponents || std::ranges::any_of(exponents->rows, leaves_range) ||
      std::ranges::any_of(exponents->columns, leaves_range))
    return;
  const auto power_of_two = [](int exponent) { return std::ldexp(WideReal{1}, exponent); };
  std::ranges::transform(exponents->rows, row_scales_.begin(), power_of_two);
  std::ranges::transform(exponents->columns, column_scales_.begin(), power_of_two);
  for (std::size_t i = 0; i < lu_.size(); ++i) {
    for (std::size_t j = 0; j < lu_.size(); ++j) lu_[i][j] *= row_scales_[i] * column_scales_[j];
  }
}

// Sinkhorn's iteration, towards rows and columns of length 1.
void Reference::balance_lines() {
  constexpr int sweeps = 30;
  for (int sweep = 0; sweep < 2 * sweeps; ++sweep) {
    for (std::size_t i = 0; i < lu_.size(); ++i) {
      const WideReal size = length(lu_[i]);
      const WideReal scale = size > 0 ? 1 / size : 1;
      for (Wide& z : lu_[i]) z *= scale;
      row_scales_[i] *= scale;
    }
    lu_ = adjoint(lu_);
    row_scales_.swap(column_scales_);
  }
}

void Reference::eliminate() {
  const std::size_t n = lu_.size();
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t row = k;
    std::size_t column = k;
    WideReal best = 0;
    for (std::size_t i = k; i < n; ++i) {
      for (std::size_t j = k; j < n; ++j) {
        if (const WideReal size = square_of(lu_[i][j]); size > best)
          std::tie(best, row, column) = std::tuple(size, i, j);
      }
    }
    singular_ = best == 0;
    if (singular_) return;
    lu_[k].swap(lu_[row]);
    std::swap(row_order_[k], row_order_[row]);
    for (WideVector& each : lu_) std::swap(each[k], each[column]);
    std::swap(column_order_[k], column_order_[column]);
    for (std::size_t i = k + 1; i < n; ++i) {
      if (lu_[i][k] == Wide(0)) continue;
      const Wide multiplier = lu_[i][k] /= lu_[k][k];
      for (std::size_t j = k + 1; j < n; ++j) lu_[i][j] -= multiplier * lu_[k][j];
    }
  }
}

WideVector Reference::substitute(const WideVector& b) const {
  const std::size_t n = lu_.size();
  WideVector y(n);
  WideVector x(n);
  for (std::size_t i = 0; i < n; ++i) {
    Wide sum = b[row_order_[i]] * row_scales_[row_order_[i]];
    for (std::size_t j = 0; j < i; ++j) sum -= lu_[i][j] * y[j];
    y[i] = sum;
  }
  for (std::size_t i = n; i-- > 0;) {
    Wide sum = y[i];
    for (std::size_t j = i + 1; j < n; ++j) sum -= lu_[i][j] * y[j];
    y[i] = sum / lu_[i][i];
    x[column_order_[i]] = y[i] * column_scales_[column_order_[i]];
  }
  return x;
}

// The residual belongs to the exact sum of the corrections, so each step gains as many digits as the first.
Reference::Solution Reference::solve(const WideVector& b) const {
  constexpr int fewest_steps = 4;
  constexpr int most_steps = 80;
  Solution solution{.x = substitute(b), .doubt = WideVector(b.size())};
  ExactResidual remainder(b);
  WideVector dx = solution.x;
  WideReal last_size = INFINITY;
  for (int step = 1; step <= most_steps && !b.empty(); ++step) {
    const WideVector before = std::exchange(dx, substitute(remainder.subtract(a_, dx)));
    WideReal size = 0;
    for (std::size_t i = 0; i < b.size(); ++i) {
      solution.x[i] += dx[i];
      solution.doubt[i] = std::max(size_of(before[i]), size_of(dx[i]));
      size = std::max(size, solution.doubt[i].real() / column_scales_[i]);
    }
    // A correction's errors are in proportion to all of it, and the columns' scales may magnify them.
    const bool settled = size * std::ranges::max(column_scales_) <= 0x1p-70L * largest(solution.x);
    if (step >= fewest_steps && settled) break;
    if (step >= fewest_steps && !(size < last_size / 2)) {
      return {solution.x, WideVector(b.size(), INFINITY)};
    }
    last_size = size;
  }
  return solution;
}

WideMatrix Reference::inverse() const {
  WideMatrix conjugate_columns;
  for (std::size_t j = 0; j < lu_.size(); ++j) {
    WideVector unit(lu_.size());
    unit[j] = 1;
    conjugate_columns.push_back(substitute(unit));
    for (Wide& z : conjugate_columns.back()) z = std::conj(z);
  }
  return adjoint(conjugate_columns);
}

}  // namespace felsic::test
