#include "mixed/solver/systems/augmentation.hpp"
#include "mixed/solver/systems/sparse_system.hpp"

namespace felsic::detail {
namespace {

/// `matrix_` is M, the tall one of A and Aᵀ.
template <class T>
class SparseAugmentedSystem final : public SparseSystem<T> {
  using Base = SparseSystem<T>;
  using Base::device, Base::matrix_, Base::scaled_, Base::slot_, Base::stream, Base::transpose_;
  using typename Base::Matrix;

 public:
  SparseAugmentedSystem(Stream& stream, const Options& options)
      : Base(stream), wanted_(options.precision), rcond_(options.rcond), augmentation_(stream) {}

  void load(const Matrix& a, Hold /*hold*/, std::optional<SymbolicFactorization> /*first*/) override {
    const bool wide = a.rows() < a.columns();
    augmentation_.resize(a.rows(), a.columns());
    // The copy is made outside the stream, in which the caller may still be writing A.
    stream().synchronize();
    matrix_ = std::make_unique<Matrix>(a.to(device()));
    transpose_ = std::make_unique<Matrix>(transpose_in(stream(), *matrix_));
    if (wide) std::swap(matrix_, transpose_);

    // Only M's columns are scaled, since scaling its rows would change the problem.
    std::vector<int> exponents = exponents_of_tall(column_ranges());
    exponents.insert(exponents.begin(), matrix_->rows(), 0);
    this->scale(exponents);
    factored_ = this->scaled_transpose();
  }

  [[nodiscard]] Index order() const override { return augmentation_.order(); }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return augmentation_.map_for(op); }
  // M's column exponents follow its row exponents in memory, which makes them those of the augmented matrix.
  [[nodiscard]] Scales scales() const override {
    return {scaled_.row_exponents, scaled_.row_exponents, this->underflows_};
  }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind /*kind*/) override {
    augmentation_.compute_residuals(op, blocks, [&](Op of_half, const ResidualBlocks<T>& half) {
      this->subtract_product(of_half, half);
    });
  }

  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    return {.method = Method::qr, .precision = precision, .engine = Engine::suitesparse_qr};
  }
  std::optional<Breakdown> prepare(const Attempt& /*attempt*/) override { return std::nullopt; }
  Factorization<T>& make_factorization(const Attempt& attempt) override {
    const auto on_host = [&](Stream& host, const ScaledRows<T>& m) {
      return make_suitesparse_qr(host, m, rcond_);
    };
    const auto make = [&] { return make_on_host<T>(stream(), factored_, on_host); };
    return augmentation_.use(attempt, slot_.reuse_or_make(attempt, make));
  }
  void describe(const Attempt& /*attempt*/, const std::optional<FactorInfo>& factors,
                Report& report) const override {
    report.storage = Storage::sparse;
    if (wanted_ == Precision::mixed) report.fallback = "sparse QR is in double precision alone";
    augmentation_.describe(factors, report);
  }

  [[nodiscard]] FactorQuality factor_quality() const override { return augmentation_.factor_quality(); }
  Block<const T> kept_residuals(In<T> r) override { return augmentation_.kept_residuals(r); }

 private:
  [[nodiscard]] std::vector<ExponentRange> column_ranges() const {
    const SparseRows<T> columns = rows_of(*transpose_);
    const auto offsets = download(stream(), columns.offsets, columns.rows + 1);
    const auto values = download(stream(), columns.values, columns.entries);
    std::vector<ExponentRange> ranges(columns.rows);
    for (int j = 0; j < columns.rows; ++j) {
      for (int k = offsets[j]; k < offsets[j + 1]; ++k) ranges[j].merge(range_of(values[k], 0));
    }
    return ranges;
  }

  Precision wanted_;
  std::optional<double> rcond_;
  Augmentation<T> augmentation_;
  /// The view that the factorization reads: the scaled Mᵀ, whose rows are the columns that SuiteSparse wants.
  ScaledRows<T> factored_;
};

}  // namespace

template <class T>
std::unique_ptr<SparseSystem<T>> make_sparse_augmented_system(Stream& stream, const Options& options) {
  return std::make_unique<SparseAugmentedSystem<T>>(stream, options);
}

#define FELSIC_INSTANTIATE(T) \
  template decltype(make_sparse_augmented_system<T>) make_sparse_augmented_system<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
