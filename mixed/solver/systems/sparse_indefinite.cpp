#include "core/progress.hpp"
#include "core/remedy.hpp"
#include "core/symmetry.hpp"
#include "mixed/solver/systems/sparse_system.hpp"

namespace felsic::detail {
namespace {

/// The place of an entry of an A on the host that does not mirror its image, conjugated or not.
template <class T>
std::optional<std::string> first_asymmetry(const SparseRows<T>& a, bool conjugated) {
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const int j = a.indices[k];
      const auto diagonals = [&] { return DiagonalPair<T>{a.at(i, i), a.at(j, j)}; };
      if (!mirrors(a.values[k], conjugate_if(!conjugated, a.at(j, i)), diagonals)) return Place{i, j}.name();
    }
  }
  return std::nullopt;
}

/// The mean of a matching's scales for rows and for columns is a symmetric scaling, which leaves no entry far
/// above 1 and those of the matching near it (Duff and Pralet, 2005).
std::vector<int> symmetrized_exponents(std::span<const int> both) {
  const std::size_t n = both.size() / 2;
  std::vector<int> exponents(2 * n);
  for (std::size_t i = 0; i < n; ++i)
    exponents[i] = exponents[n + i] =
        std::clamp((both[i] + both[n + i]) >> 1, -exponent_reach / 2, exponent_reach / 2);
  return exponents;
}

template <class T>
class SparseIndefiniteSystem final : public SparseSystem<T> {
  using Base = SparseSystem<T>;
  using Base::device, Base::matrix_, Base::scaled_, Base::slot_, Base::stream, Base::transpose_;
  using typename Base::Matrix;

 public:
  SparseIndefiniteSystem(Stream& stream, const Options& options)
      : Base(stream), ordering_(options.ordering) {}

  void load(const Matrix& a, Hold /*hold*/, std::optional<SymbolicFactorization> /*first*/) override {
    // The copies are made outside the stream, in which the caller may still be writing A.
    stream().synchronize();
    const Matrix on_host = a.to(Device::cpu());
    const SparseRows<T> rows = rows_of(on_host);
    is_hermitian_ = is_hermitian_for_ldlt(is_complex<T>,
                                          [&](bool conjugated) { return first_asymmetry(rows, conjugated); });
    Monitor::begin(Activity::analysis);
    analyse_pattern(rows);
    const Matching matching = match(rows, Preference::diagonal);
    transpose_.reset();
    matrix_ = std::make_unique<Matrix>(device().is_gpu() ? a.to(device()) : on_host);
    this->scale(symmetrized_exponents(matching.exponents));
    defect_ = matching.defect;
    has_drifted_ = matching.drifted;
  }

  [[nodiscard]] std::optional<FactorCost> cost() const override {
    return FactorCost{.entries = tree_.entries, .flops = tree_.flops};
  }
  [[nodiscard]] Index order() const override { return scaled_.rows; }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return square_map(op, order()); }
  [[nodiscard]] Scales scales() const override {
    return {scaled_.row_exponents, scaled_.column_exponents, this->underflows_, has_drifted_};
  }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind /*kind*/) override {
    this->subtract_product(op, blocks);
  }

  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    return {.method = Method::ldlt, .precision = precision};
  }
  [[nodiscard]] Candidates candidates() const override { return {.strict_threshold = true}; }
  std::optional<Breakdown> prepare(const Attempt& /*attempt*/) override { return std::nullopt; }
  Factorization<T>& make_factorization(const Attempt& attempt) override {
    return slot_.reuse_or_make(attempt, [&] {
      return make_on_host<T>(stream(), scaled_, [&](Stream& host, const ScaledRows<T>& a) {
        return make_sparse_ldlt(host, tree_, attempt.precision, a, is_hermitian_);
      });
    });
  }

  void describe(const Attempt& attempt, const std::optional<FactorInfo>& /*factors*/,
                Report& report) const override {
    report.storage = Storage::sparse;
    report.reanalysis = reanalysis_;
    if (report.status == Status::singular && !defect_.empty())
      report.reason = "the matrix is structurally singular: " + defect_;
    if (attempt.pivoting == PivotStrategy::strict)
      report.remedy = "the pivots were chosen by a stricter threshold";
    if (device().is_gpu())
      report.remedy = joined_remedies(report.remedy, "sparse LDLT has its factors on the CPU");
  }

 private:
  /// The tree depends on the pattern alone, so it is kept for as long as that is.
  void analyse_pattern(const Pattern& a) {
    const std::span offsets(a.offsets, a.rows + 1);
    const std::span indices(a.indices, a.entries);
    reanalysis_.clear();
    if (std::ranges::equal(offsets, offsets_) && std::ranges::equal(indices, indices_)) return;
    if (!offsets_.empty()) reanalysis_ = "the pattern is new";
    // A failure leaves no pattern, so the next load begins afresh.
    offsets_.clear();
    slot_.clear();
    tree_ = build_tree(a, identity_order(a.rows), ordering_);
    indices_.assign(indices.begin(), indices.end());
    offsets_.assign(offsets.begin(), offsets.end());
  }

  OrderingChoice ordering_;
  /// The pattern that the tree is of.
  std::vector<int> offsets_;
  std::vector<int> indices_;
  AssemblyTree tree_;
  /// Otherwise A is complex symmetric.
  bool is_hermitian_ = true;
  /// As in `Matching`.
  std::string defect_;
  bool has_drifted_ = false;
  std::string reanalysis_;
};

}  // namespace

template <class T>
std::unique_ptr<SparseSystem<T>> make_sparse_indefinite_system(Stream& stream, const Options& options) {
  return std::make_unique<SparseIndefiniteSystem<T>>(stream, options);
}

#define FELSIC_INSTANTIATE(T) \
  template decltype(make_sparse_indefinite_system<T>) make_sparse_indefinite_system<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
