#include "core/host/thread_pool.hpp"
#include "dense/operation_counts.hpp"
#include "mixed/factorization/square_qr.hpp"
#include "mixed/solver/resolve.hpp"
#include "mixed/solver/systems/dense_system.hpp"

namespace felsic::detail {
namespace {

template <class T>
class DenseSquareSystem final : public DenseSystem<T> {
  using DenseSystem<T>::equilibration_, DenseSystem<T>::matrix, DenseSystem<T>::stream;

 public:
  DenseSquareSystem(Stream& stream, Method wanted, Foresight foresight)
      : DenseSystem<T>(stream), survey_(stream), wanted_(wanted), foresight_(foresight) {}

  void load(In<T> a) override {
    if (wanted_ == Method::ldlt) return load_indefinite(a);
    // A caller who has asked for one matrix's inertia is likely to ask for the next one's.
    if (std::exchange(was_asked_inertia_, false) && load_if_mirrored(a, true)) return;
    load_by_values(a);
  }

  [[nodiscard]] Index order() const override { return matrix().block.rows; }
  [[nodiscard]] ProblemMap map_for(Op op) const override { return square_map(op, order()); }
  [[nodiscard]] Scales scales() const override {
    return {matrix().row_exponents, matrix().column_exponents, equilibration_.underflows()};
  }
  [[nodiscard]] RefinementBudget budget() const override {
    return dense_square_budget(order(), stream().backend().tuning);
  }
  void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind kind) override {
    this->subtract_product(op, blocks, kind);
  }

  [[nodiscard]] Attempt first_attempt(const WorkingPrecision& precision) const override {
    const Tuning& tuning = stream().backend().tuning;
    const bool is_faster_in_double = foresight_ == Foresight::allowed && chosen_.method != Method::lu &&
                                     order() / tuning.mixed_cholesky_multiple < tuning.mixed_from_order;
    return {.method = chosen_.method, .precision = is_faster_in_double ? double_working : precision};
  }
  [[nodiscard]] Candidates candidates() const override {
    return {.general_method = general_method(wanted_),
            .shift = wanted_ == Method::automatic,
            .qr_engine = last_resort(wanted_, Engine::felsic),
            .ldlt = ldlt_outruns_lu(order())};
  }
  std::optional<Breakdown> prepare(const Attempt& attempt) override {
    if (attempt.method == chosen_.method) return chosen_.defect;
    if (attempt.method == Method::ldlt)
      load_indefinite(matrix().block);
    else if (attempt.method == Method::cholesky)
      load_by_values(matrix().block);
    else
      scale_for_general_method(matrix().block, attempt.method);
    return chosen_.defect;
  }
  Factorization<T>& make_factorization(const Attempt& attempt) override {
    return this->slot_.reuse_or_make(attempt, [&] {
      if (attempt.method != Method::qr)
        return make_dense_factorization(stream(), attempt, matrix(), foresight_, &is_hermitian_);
      return as_square(stream(), this->order(), make_dense_qr(stream(), attempt.precision, matrix()));
    });
  }

  void note_inertia() override { was_asked_inertia_ = chosen_.method == Method::ldlt; }
  [[nodiscard]] bool may_be_definite() override {
    Findings found;
    return info(choose_method(matrix().block, found).method).needs_hermitian;
  }

  [[nodiscard]] std::optional<CostModel> cost_model(const Attempt& attempt) const override {
    const Index n = order();
    const double elements = static_cast<double>(n) * static_cast<double>(n);
    return CostModel{
        .order = n,
        .factor_flops = 2 * (info(attempt.method).needs_hermitian || attempt.method == Method::ldlt
                                 ? cholesky_multiplications(n)
                                 : lu_multiplications(n, n)),
        .pass_entries = elements,
        .matrix_entries = elements,
        .is_complex = is_complex<T>,
        .flops_per_byte = static_cast<double>(stream().backend().tuning.flops_per_byte)};
  }
  [[nodiscard]] double more_bytes_for(const Attempt& attempt) const override {
    const auto bytes_in = [&](const WorkingPrecision& precision) {
      return static_cast<double>(order()) * static_cast<double>(order()) *
             with_scalar<T>(precision.stored, []<class Low>(std::type_identity<Low>) { return sizeof(Low); });
    };
    const std::optional<WorkingPrecision> held = this->slot_.precision();
    return bytes_in(attempt.precision) - (held ? bytes_in(*held) : 0);
  }

  void describe(const Attempt& attempt, const std::optional<FactorInfo>& factors,
                Report& report) const override {
    if (attempt.method == Method::qr) report.remedy = qr_remedy;
    if (factors && factors->leading_columns > 0)
      report.remedy =
          text("the first {} columns were factored in double precision", factors->leading_columns);
    // A zero row or column does not rule out a solution. If there is none, it is the plainest reason.
    if (report.status == Status::singular && !equilibration_.zero_line().empty())
      report.reason = singular_by(equilibration_.zero_line()).reason;
  }

 private:
  /// What the choice of Cholesky learns on the way, and its scaling needs.
  struct Findings {
    std::vector<T> diagonal;
    SymmetrySurvey symmetry;
  };

  /// Returns the place of an element that differs from its mirror image, if there is one.
  std::optional<std::string> survey_symmetry(In<T> a, bool conjugated, SymmetrySurvey& found) {
    found = survey_.symmetry(a, conjugated);
    if (!found.asymmetry) return std::nullopt;
    // An infinity differs from its mirror image too, and should be refused as what it is.
    if (wanted_ != Method::automatic) survey_.finite_exponents(a, false, "A");
    return found.asymmetry->name();
  }

  SquareMethod choose_method(In<T> a, Findings& found) {
    if (wanted_ == Method::automatic || wanted_ == Method::cholesky) found.diagonal = survey_.diagonal(a);
    const auto find_indefiniteness = [&] { return first_not_positive<T>(found.diagonal); };
    // The diagonal comes first, since a saddle point's symmetry takes a pass over A to find.
    if (wanted_ == Method::automatic && find_indefiniteness()) return {Method::lu};
    const auto find_asymmetry = [&] { return survey_symmetry(a, true, found.symmetry); };
    return resolve_square_method(wanted_, {is_complex<T>, find_asymmetry, find_indefiniteness});
  }

  [[nodiscard]] bool ldlt_outruns_lu(Index order) const {
    return is_complex<T> && !stream().backend().is_gpu() && order >= dense_ldlt_from_order &&
           thread_count() <= dense_ldlt_most_threads;
  }

  void load_by_values(In<T> a) {
    Findings found;
    chosen_ = choose_method(a, found);
    if (info(chosen_.method).needs_hermitian)
      equilibration_.scale_symmetrically(a, found.diagonal, found.symmetry);
    else if (wanted_ != Method::automatic || !ldlt_outruns_lu(a.rows) ||
             !(load_if_mirrored(a, true) || load_if_mirrored(a, false)))
      scale_for_general_method(a, chosen_.method);
  }

  /// Loads A for LDLᵀ, or returns false if it is not Hermitian, or without `conjugated` not symmetric.
  bool load_if_mirrored(In<T> a, bool conjugated) {
    const SymmetrySurvey symmetry = survey_.symmetry(a, conjugated);
    if (!symmetry.asymmetry) scale_for_ldlt(a, symmetry, conjugated);
    return !symmetry.asymmetry;
  }

  void load_indefinite(In<T> a) {
    SymmetrySurvey symmetry;
    const bool is_hermitian = is_hermitian_for_ldlt(
        is_complex<T>, [&](bool conjugated) { return survey_symmetry(a, conjugated, symmetry); });
    scale_for_ldlt(a, symmetry, is_hermitian);
  }

  void scale_for_ldlt(In<T> a, SymmetrySurvey symmetry, bool is_hermitian) {
    is_hermitian_ = is_hermitian;
    symmetry.is_exact &= is_hermitian;
    equilibration_.balance(a, symmetry);
    chosen_ = {Method::ldlt};
  }

  void scale_for_general_method(In<T> a, Method method) {
    equilibration_.scale_rows_and_columns(a);
    chosen_ = {method};
  }

  Survey<T> survey_;
  Method wanted_;
  Foresight foresight_;
  /// For LDLᵀ. Otherwise A is complex symmetric.
  bool is_hermitian_ = true;
  bool was_asked_inertia_ = false;
  /// The method that A is scaled for.
  SquareMethod chosen_{Method::lu};
};

}  // namespace

template <class T>
std::unique_ptr<DenseSystem<T>> make_dense_square_system(Stream& stream, Method method, Foresight foresight) {
  return std::make_unique<DenseSquareSystem<T>>(stream, method, foresight);
}

#define FELSIC_INSTANTIATE(T) template decltype(make_dense_square_system<T>) make_dense_square_system<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
