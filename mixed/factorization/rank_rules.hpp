// How QR decides a matrix's rank, whether it is dense or sparse. The functions are pure.
//
// By default a direction is cut only if changes of a few roundings in the entries could make it a null
// vector. Scaling a row or a column does not alter that, so the rank is judged in scales of its own, a
// `Balance`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/export.hpp"
#include "dense/operands.hpp"
#include "mixed/factorization/qr_advice.hpp"

namespace felsic::detail {

enum class Lines : std::uint8_t { rows, columns };
/// What is done with the few lightest rows, which may have small weights or be small by cancellation.
enum class LightRows : std::uint8_t { left, scaled };

struct RankRequest {
  /// That of `Options`.
  std::optional<double> rcond{};
  QrAdvice advice{};
};

/// The sizes of a tall matrix M that a system has scaled, whatever its storage.
class Outline {
 public:
  Outline() = default;
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;
  virtual ~Outline() = default;

  [[nodiscard]] virtual Index count(Lines lines) const = 0;
  /// Those by which the system scales the stored entries.
  [[nodiscard]] virtual std::vector<int> exponents(Lines lines) const = 0;
  /// The exponents of the stored entries in each line, when the lines that cross it are scaled by 2^`across`.
  [[nodiscard]] virtual std::vector<ExponentRange> ranges(Lines lines, std::span<const int> across) const = 0;
  /// The norms of a column's stored entries, times `scale`.
  [[nodiscard]] virtual Norms column_norms(Index column, double scale) const = 0;
};

/// Scales under which the rank is judged. E has the stored entries times 2^(rows[i] + columns[j]). With its
/// row i times 2^weights[i], it is the system's M but for the scales of the columns.
struct Balance {
  std::vector<int> rows;
  std::vector<int> columns;
  /// The highest is 0.
  std::vector<int> weights;
  /// The powers of two between the largest entry and the smallest nonzero one, summed over E's columns.
  Index spread = 0;

  /// The powers of two between the heaviest row and the lightest.
  [[nodiscard]] FELSIC_EXPORT int weight_span() const;
  [[nodiscard]] bool is_weighted() const { return weight_span() > 0; }
  /// The exponents that take the weights out.
  [[nodiscard]] std::vector<int> unweighting() const;
};

/// One or two ways to bring the largest entries of the rows and of the columns to about 1: rows first, if
/// they are weighted, and columns first. Where M has zeros, either may fail to undo the units that the other
/// undoes.
std::vector<Balance> balances_of(const Outline& m, LightRows light);
/// Whether M's rows differ in size by more than unweighted data do. It takes one pass over M.
bool has_weighted_rows(const Outline& m);
/// Whether even one row is far lighter than the heaviest. It takes one pass over M.
bool has_light_rows(const Outline& m);
/// Whether some column is tiny only because all its entries lie in the few lightest rows. Scaling the column
/// up hides their weights, though the heavy rows' residuals still drown them. It takes four passes over M,
/// but none unless the columns' scales are that far apart.
bool light_rows_own_a_column(const Outline& m);
/// Leaves the rows and the columns in the caller's proportions, as `Options::rcond` needs.
Balance callers_balance(const Outline& m);
/// `Balance::weights`, for rows with these exponents in a matrix of so many columns.
FELSIC_EXPORT std::vector<int> weights_of(std::span<const ExponentRange> rows, Index columns,
                                          LightRows light = LightRows::left);

/// What is kept of M under one balance.
struct KeptPart {
  Index rank = 0;
  double condition = 0;
  int weight_span = 0;
  /// The `rank_cut` that was applied.
  double cut = 0;
  /// That of the balance.
  Index spread = 0;
};

struct BalanceChoice {
  std::size_t index = 0;
  /// The remainder of a heavy row that has cancelled to its rounding is to be taken for zero.
  bool drops_remainders = false;
  /// The condition number is at most this, as another balance has shown.
  double condition_bound = std::numeric_limits<double>::infinity();
};

/// Chooses by what each of `balances_of` keeps of an M with so many columns.
FELSIC_EXPORT BalanceChoice choose_balance(std::span<const KeptPart> kept, Index columns);

/// What scaling the lightest rows up shows of them.
enum class LightRowVerdict : std::uint8_t {
  irrelevant,
  /// Some direction rests on them, and they are too large to be rounding.
  weighted,
  /// Some direction rests on them, and only a right-hand side can tell if they are rounding.
  doubtful,
};

/// Whether it is worth a further factorization to find out.
bool light_rows_may_matter(const Outline& m, const KeptPart& left);
FELSIC_EXPORT LightRowVerdict judge_light_rows(const KeptPart& left, const KeptPart& scaled);

/// `reveal(light)` returns what the best of `balances_of` shows, with the members `balance`, `kept` and
/// `doubtful_rows`. This chooses between the two ways to treat light rows.
template <class Reveal>
auto reveal_with_light_rows(const Outline& m, QrAdvice advice, const Reveal& reveal) {
  if (light_rows_own_a_column(m)) return reveal(LightRows::scaled);
  auto left = reveal(LightRows::left);
  if (!light_rows_may_matter(m, left.kept)) return left;
  auto scaled = reveal(LightRows::scaled);
  const LightRowVerdict verdict = judge_light_rows(left.kept, scaled.kept);
  if (verdict == LightRowVerdict::doubtful) {
    left.doubtful_rows = scaled.doubtful_rows = {scaled.balance.unweighting(), left.balance.unweighting()};
    if (advice.trusts_light_rows) return scaled;
  }
  if (verdict == LightRowVerdict::weighted) return scaled;
  return left;
}

/// In a balanced matrix whose columns have unit length, QR cannot tell a remainder of at most this from zero.
/// A smaller `rcond` lowers it.
FELSIC_EXPORT double rank_tolerance(Index rows, std::optional<double> rcond = std::nullopt);
/// In such a matrix with this 2-norm, a remainder or a singular value of at most this is cut. It allows for
/// the rounding in the data as well.
FELSIC_EXPORT double rank_cut(Index rows, double norm, std::optional<double> rcond = std::nullopt);
/// Whether a kept part whose inverse has this norm would be cut if its errors were a little smaller.
FELSIC_EXPORT bool is_near_cut(double inverse_norm, double cut);
/// Whether weights or units are so far apart that products of the light ones underflow in the pivoted
/// factors. Refinement cannot show what is lost there.
bool are_scales_wild(const Outline& m, int column_span, bool is_deficient);
/// The size of the rounding errors of QR in such a matrix, with a margin.
double rounding_noise(Index rows);

/// `scales` are the system's exponents of M's columns. It reads no entry unless a column is faint.
FaintColumns faint_columns_of(const Outline& m, std::span<const int> scales);

/// What a QR without pivoting has found of the system's M.
struct PlainVerdict {
  Index rows;
  Index columns;
  /// Its estimate, which is infinite if R has a zero on its diagonal.
  double condition;
  /// The powers of two between the scales of M's columns.
  int column_span;

  /// M may be rank-deficient to rounding.
  [[nodiscard]] FELSIC_EXPORT bool may_be_deficient() const;
  /// In the caller's scales, M may have a singular value of at most `rcond` times its largest.
  [[nodiscard]] FELSIC_EXPORT bool may_be_cut(double rcond) const;
  /// If the rows are weighted, the heavy ones may have drowned the light ones beyond what refinement
  /// recovers.
  [[nodiscard]] FELSIC_EXPORT bool may_have_lost_rows() const;
  /// If some rows are light, they may be what makes M ill-conditioned.
  [[nodiscard]] FELSIC_EXPORT bool may_rest_on_light_rows() const;
};

/// Exponents in the same order as the given ones, whose highest is 0 and which span at most `reach`. Only the
/// widest gaps are narrowed, since beyond some width a gap changes a least-norm solution by less than its
/// rounding.
FELSIC_EXPORT std::vector<int> within_reach(std::span<const int> exponents, int reach);

}  // namespace felsic::detail
