// The row space of a dense M, as in a complete orthogonal decomposition (Hanson and Lawson, 1969). A pivoted
// QR of the balanced matrix gives E P = Q [R₁₁ R₁₂], so E's rows span the columns of V = P [I; (R₁₁⁻¹ R₁₂)ᴴ].
// If the caller's unknowns are x = C y, then the x of least norm has its y in the span of C⁻² V, and a second
// QR makes that basis orthonormal.
#include "mixed/factorization/dense_row_space.hpp"

#include "dense/power_method.hpp"
#include "dense/rank/qlp.hpp"
#include "dense/rank/weighted_qr.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

/// Pivoting can miss a null vector, as in Kahan's matrix. That shows as a singular value which is this far
/// below the last pivot, besides the factor of √n that is usual. The null vector's largest element then names
/// a column to leave out (Chan, 1987).
constexpr double hidden_below_pivot = 16;
/// Each such column costs another factorization. If more are needed, the report is flagged.
constexpr Index most_barred_columns = 16;
/// So many random vectors estimate the lengths of the rows of R₁₁⁻¹ to within a small factor.
constexpr Index noise_probes = 8;
/// No coefficient above √u is taken for noise, however ill-conditioned R₁₁ is.
constexpr double most_coefficient_noise = 0x1p-26;
/// The powers of two that the weights of V's rows may span, so that the lightest keep their digits.
constexpr int basis_reach = 900;

/// The pivoted QR of M under one balance.
template <class T>
class BalancedQr {
 public:
  /// Changes the scales of the balance's columns, to give those a length of about 1.
  BalancedQr(Stream& stream, In<T> entries, Balance balance, std::optional<double> rcond)
      : stream_(&stream),
        balance_(std::move(balance)),
        product_(stream),
        survey_(stream),
        qr_(stream),
        memory_(stream) {
    e_ = memory_.aligned(entries.rows, entries.columns);
    load(entries);
    const std::vector<Norms> norms = survey_.norms(e_);
    for (Index j = 0; j < e_.columns; ++j)
      balance_.columns[j] -= norms[j].squares > 0 ? exponent_of(std::sqrt(norms[j].squares)) : 0;
    load(entries);
    const double tolerance = rank_cut(e_.rows, two_norm(), rcond);
    for (std::vector<int> barred;; load(entries)) {
      qr_.factor(e_, {.negligible_norm = tolerance, .barred = barred});
      const SingularEstimate inverse = inverse_norm();
      kept_ = {.rank = qr_.rank(),
               .condition = inverse.value,
               .weight_span = balance_.weight_span(),
               .cut = tolerance,
               .spread = balance_.spread};
      if (!hides_null_vector(tolerance) || std::ssize(barred) == most_barred_columns) break;
      barred.push_back(qr_.order()[inverse.largest_at]);
    }
  }

  [[nodiscard]] const Balance& balance() const { return balance_; }
  [[nodiscard]] const KeptPart& kept() const { return kept_; }

  /// Writes V, and uses the factors up.
  void write_span(Block<T> v) {
    const Block<T> rows = e_.rows_in({0, kept_.rank});
    const Block<T> coefficients = rows.columns_in({kept_.rank, rows.columns});
    solve_triangle(product_, triangle(), coefficients);
    remove_noise(coefficients);
    kernels<Auxiliary<T>>(*stream_).fill_band(*stream_, rows.columns_in({0, kept_.rank}), {}, T(0), T(1));
    Gather<T>(*stream_, {.order = inverse_order(qr_.order())})(adjoint(rows), v);
  }

 private:
  void load(In<T> entries) {
    Gather<T>(*stream_, {.row_exponents = balance_.rows, .column_exponents = balance_.columns})(entries, e_);
  }
  [[nodiscard]] Triangle<T> triangle() const { return upper(e_({0, qr_.rank()}, {0, qr_.rank()})); }

  double two_norm() {
    Stream& stream = *stream_;
    Buffer<T> memory(stream);
    const Block<T> image = memory.aligned(e_.rows, 1);
    const auto apply = [&](Block<T> v) {
      kernels<Blas<T>>(stream).gemm(stream, T(1), e_, v, T(0), image);
      kernels<Blas<T>>(stream).gemm(stream, T(1), adjoint(e_), image, T(0), v);
    };
    return estimate_by_powers<T>(stream, e_.columns, apply).value;
  }

  SingularEstimate inverse_norm() {
    return estimate_by_powers<T>(*stream_, qr_.rank(), [&](Block<T> v) {
      solve_triangle(product_, triangle().adjoint(), v);
      solve_triangle(product_, triangle(), v);
    });
  }

  bool hides_null_vector(double tolerance) {
    if (!(kept_.condition * tolerance >= 1)) return false;
    const double last_pivot = modulus(survey_.diagonal(triangle().block).back());
    return kept_.condition * last_pivot > hidden_below_pivot * std::sqrt(kept_.rank);
  }

  /// A coefficient that should be zero comes out as rounding error. If its column is in tiny units, the
  /// caller's scales would magnify that into a false dependence, so such coefficients are set to zero.
  void remove_noise(Block<T> coefficients) {
    Stream& stream = *stream_;
    Buffer<T> memory(stream);
    const Block<T> probes = memory.aligned(kept_.rank, noise_probes);
    kernels<Elementwise<T>>(stream).fill_random(stream, probes, 0);
    solve_triangle(product_, triangle(), probes);
    std::vector<double> bounds;
    for (const Norms& row : survey_.norms(probes.transposed()))
      bounds.push_back(smaller(rounding_noise(e_.rows) * row.largest, most_coefficient_noise));
    for (const Norms& column : survey_.norms(coefficients)) bounds.push_back(std::sqrt(1 + column.squares));
    Buffer<double> bounds_memory(stream);
    const double* both = bounds_memory.upload(bounds);
    rearranging<T>(stream).flush(stream, coefficients, both, both + kept_.rank);
  }

  Stream* stream_;
  Balance balance_;
  Product<T> product_;
  Survey<T> survey_;
  PivotedQr<T> qr_;
  Buffer<T> memory_;
  Block<T> e_;
  KeptPart kept_;
};

/// Replaces V by orthonormal columns that span C^-`power` V, where C = diag(2^`scales`).
template <class T>
void orthonormalize(Stream& stream, Block<T> v, std::vector<int> scales, int power, double noise) {
  // A zero row, as of a zero column of M, must not set the scale of the others.
  const std::vector<ExponentRange> rows = Survey<T>(stream).exponents(v.transposed());
  for (int& scale : scales) scale *= -power;
  const int lowest = std::ranges::min(scales);
  for (Index j = 0; j < v.rows; ++j) scales[j] = rows[j].all_zero() ? lowest : scales[j];
  Gather<T>(stream, {.row_exponents = within_reach(scales, basis_reach)})(v, v);
  WeightedQr<T> qr(stream);
  qr.factor(v, noise);
  qr.form_basis(v);
}

/// Cuts what rounding cannot tell from zero. The basis is not yet orthonormal.
template <class T>
RowSpace<T> span_by_rounding(Stream& stream, In<T> entries, const Outline& outline,
                             const RankRequest& request, Buffer<T>& memory) {
  std::vector<Buffer<T>> memories;
  const auto reveal = [&](LightRows light) {
    std::vector<RowSpace<T>> spaces;
    std::vector<KeptPart> kept;
    for (Balance& balance : balances_of(outline, light)) {
      BalancedQr<T> qr(stream, entries, std::move(balance), request.rcond);
      const Index rank = kept.emplace_back(qr.kept()).rank;
      const Block<T> span =
          memories.emplace_back(stream).aligned(entries.columns, rank < entries.columns ? rank : 0);
      if (!span.empty()) qr.write_span(span);
      spaces.push_back({.balance = qr.balance(), .kept = qr.kept(), .basis = span});
    }
    const BalanceChoice choice = choose_balance(kept, entries.columns);
    spaces[choice.index].choice = choice;
    return std::move(spaces[choice.index]);
  };
  RowSpace<T> space = reveal_with_light_rows(outline, request.advice, reveal);
  const auto holder =
      std::ranges::find_if(memories, [&](Buffer<T>& each) { return each.data() == space.basis.data; });
  if (holder != memories.end()) memory = std::move(*holder);
  return space;
}

}  // namespace

template <class T>
RowSpace<T> find_row_space(Stream& stream, In<T> entries, const Outline& outline, const RankRequest& request,
                           Buffer<T>& memory) {
  RowSpace<T> space = span_by_rounding<T>(stream, entries, outline, request, memory);
  const std::optional<double> rcond = request.rcond;
  if (rcond && *rcond > 0 && space.kept.rank > 0) {
    Balance balance = callers_balance(outline);
    Buffer<T> copy_memory(stream);
    Buffer<T> basis_memory(stream);
    const Block<T> copy = copy_memory.aligned(entries.rows, entries.columns);
    Gather<T>(stream, {.row_exponents = balance.rows, .column_exponents = balance.columns})(entries, copy);
    const Block<T> dominant = dominant_row_space(stream, copy, *rcond, basis_memory);
    if (dominant.columns < space.kept.rank) {
      // These vectors are in the caller's coordinates already, so C divides them only once.
      balance.columns = outline.exponents(Lines::columns);
      space = {
          std::move(balance), {.rank = dominant.columns}, memory.aligned(dominant.rows, dominant.columns)};
      kernels<Elementwise<T>>(stream).copy(stream, dominant, space.basis, false);
      if (space.kept.rank > 0) orthonormalize(stream, space.basis, space.balance.columns, 1, 0);
      return space;
    }
  }
  if (!space.basis.empty())
    orthonormalize(stream, space.basis, space.balance.columns, 2, rank_tolerance(entries.rows));
  return space;
}

#define FELSIC_INSTANTIATE(T) template decltype(find_row_space<T>) find_row_space<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
