// Algebraic multigrid by smoothed aggregation (Vaněk, Mandel and Brezina, 1996). One cycle for A x = b is
//
//     x = smooth(0, b);   x += P cycle(Pᴴ A P, Pᴴ (b - A x));   x = smooth(x, b).
//
// The hierarchy is made in double precision, from A scaled to a unit diagonal, and then rounded. Galerkin
// products in single precision would drown the smallest eigenvalues. Rounded afterwards, a matrix only
// smooths and forms residuals, where its errors are rough and the next smoothing removes them.
#include "sparse/precond/amg/multigrid.hpp"

#include <algorithm>
#include <deque>

#include "core/progress.hpp"
#include "sparse/precond/amg/coarsest.hpp"
#include "sparse/precond/amg/null_modes.hpp"
#include "sparse/precond/amg/smoother.hpp"

namespace felsic::detail {
namespace amg {
namespace {

template <class T, class Low>
class Multigrid final : public ApproximateInverse<T> {
 public:
  explicit Multigrid(const MultigridSettings<T>& settings) : settings_(settings) {}

  void set_up(Stream& stream, const Sparse<T>& a) override {
    partitions_.clear();
    width_ = find_width(stream, rows_of(a));
    update(stream, a);
  }

  void update(Stream& stream, const Sparse<T>& a) override {
    smoothers_.clear();
    transfers_.clear();
    coarsest_ = {};
    null_modes_.reset();
    entries_ = 0;
    finest_entries_ = a.entries();
    if (a.rows() == 0) return;
    is_hermitian_ = settings_.is_hermitian || !find_asymmetry(stream, rows_of(a));
    const auto& coarsening = multigrid_kernels<Coarsening<T>>(stream);
    scales_ = new_column<double>(stream, a.rows());
    peak_ = new_column<double>(stream, 1);
    coarsening.find_scales(stream, rows_of(a), scales_.data());
    auto values = new_column<PublicScalar<T>>(stream, a.entries());
    coarsening.scale(stream, rows_of(a), scales_.data(), block_of(values).data);
    Sparse<T> matrix = with_values<PublicScalar<T>>(a, std::move(values));
    Matrix<PublicScalar<T>> candidates = first_candidates(stream, rows_of(matrix));
    if (settings_.units != nullptr)
      coarsening.divide_scales(stream, a.rows(), settings_.units, scales_.data());
    while (add_level(stream, matrix, candidates)) Monitor::checkpoint();
    stream.synchronize();
  }

  void apply(Stream& stream, const T* from, T* to) override {
    if (smoothers_.empty()) return;
    const auto& relaxation = multigrid_kernels<Relaxation<Low>>(stream);
    const Smoother<Low>& finest = smoothers_.front();
    auto* peak = reinterpret_cast<Peak*>(peak_.data());
    relaxation.enter(stream, finest.size(), from, scales_.data(), peak, finest.b());
    if (null_modes_)
      null_modes_->around(finest.b(), finest.x(), [&] { cycle(stream, 0, true); });
    else
      cycle(stream, 0, true);
    relaxation.leave(stream, finest.size(), finest.x(), scales_.data(), peak, to);
  }

  // The peak is in the set-up, which holds P, Pᴴ and A P in double precision beside a scaled A.
  [[nodiscard]] double bytes(double rows, double entries) const override {
    return 5 * entries * (sizeof(T) + sizeof(int)) + 16 * rows * sizeof(T);
  }
  [[nodiscard]] bool is_definite() const override { return is_hermitian_; }
  [[nodiscard]] bool has_null_vector() const override { return null_modes_ && !null_modes_->empty(); }
  void describe(Report& report) const override {
    report.remedy.clear();
    report.levels = std::ssize(smoothers_);
    report.operator_complexity =
        finest_entries_ > 0 ? static_cast<double>(entries_) / static_cast<double>(finest_entries_) : 1;
  }

 private:
  struct Transfers {
    Sparse<Low> prolongator;
    Sparse<Low> restrictor;
    /// The level below is cheap enough for two cycles, as in a W-cycle.
    bool is_revisited;
  };

  /// The transpose of the finest level's candidates. A constant is nearly null for diffusion as it is
  /// assembled, and a constant in the scaled unknowns for a matrix whose rows and columns were scaled
  /// afterwards.
  Matrix<PublicScalar<T>> first_candidates(Stream& stream, const SparseRows<T>& scaled) const {
    const auto& coarsening = multigrid_kernels<Coarsening<T>>(stream);
    const Device device(stream.backend());
    const In<T> wanted = settings_.near_null_space;
    auto candidates =
        Matrix<PublicScalar<T>>::uninitialized(wanted.empty() ? width_ : wanted.columns, scaled.rows, device);
    Buffer<T> memory(stream);
    const Block<T> given = memory.block(wanted.rows, wanted.columns);
    for (Index j = 0; j < wanted.columns; ++j)
      stream.send(&wanted(0, j), given.column(j).data, wanted.rows * sizeof(T));
    bool is_in_callers_units = true;
    if (wanted.empty()) {
      auto* excess = stream.result_slot<Tally>(false);
      coarsening.compare_constants(stream, scaled, width_, scales_.data(), excess);
      is_in_callers_units = download(stream, excess).sum <= 0;
    }
    coarsening.make_candidates(stream, given, is_in_callers_units ? scales_.data() : nullptr,
                               block_of(candidates).transposed());
    return candidates;
  }

  /// Takes a matrix into the hierarchy. Returns whether it has been replaced by a coarser one, and its
  /// candidates too.
  bool add_level(Stream& stream, Sparse<T>& matrix, Matrix<PublicScalar<T>>& candidates) {
    const auto& coarsening = multigrid_kernels<Coarsening<T>>(stream);
    const std::size_t level = smoothers_.size();
    Grid<T> grid{rows_of(matrix), level == 0 ? width_ : static_cast<int>(candidates.rows()),
                 block_of(candidates).transposed()};
    Buffer<double> weights(stream);
    Buffer<T> inverse_diagonal(stream);
    coarsening.weigh_nodes(stream, grid, weights.array(grid.nodes()));
    grid.weights = weights.data();
    coarsening.invert_norms(stream, grid, is_hermitian_, inverse_diagonal.array(grid.a.rows));
    const bool is_coarsest = grid.a.rows <= stream.backend().tuning.coarsest_order;
    // A stencil with the fewest points reaches the bound, and on the finest level the estimate would cost the
    // most.
    const bool is_lean = level == 0 && grid.a.entries <= 7 * Index{grid.a.rows};
    const Smoother<Low>& smoother = smoothers_.emplace_back(
        stream, matrix, inverse_diagonal.data(), is_hermitian_,
        level == 0 && !is_lean ? element_degree : smoothing_degree, !is_coarsest && !is_lean);
    entries_ += matrix.entries();
    if (is_coarsest) {
      take_coarsest(stream, invert_coarsest(stream, grid.a, is_hermitian_));
      return false;
    }

    const LinkGraph links(stream, grid, grid.vectors() > 1 ? block_strong_share : strong_share);
    if (level < partitions_.size() && !partitions_[level].suits(stream, links.view()))
      forget_partitions_from(level);
    if (level == partitions_.size()) partitions_.emplace_back(stream, links.view());
    const Aggregates& aggregates = partitions_[level].view();
    if (aggregates.count == 0 ||
        static_cast<double>(aggregates.count) * grid.vectors() > least_coarsening * grid.a.rows) {
      // Other values may be worth coarsening.
      forget_partitions_from(level);
      return false;
    }
    CoarseLevel<T> coarse =
        coarsen(stream, grid, links.view(), aggregates,
                {inverse_diagonal.data(), prolongator_damping / smoother.radius(), is_hermitian_});
    const double share = static_cast<double>(coarse.matrix.entries()) / static_cast<double>(matrix.entries());
    transfers_.push_back({demoted<Low>(stream, coarse.prolongator, 1),
                          demoted<Low>(stream, coarse.restrictor, 1),
                          share <= (is_hermitian_ ? revisited_share : unsymmetric_revisited_share)});
    matrix = std::move(coarse.matrix);
    candidates = std::move(coarse.candidates);
    return true;
  }

  void take_coarsest(Stream& stream, const CoarsestInverse<T>& inverse) {
    const Index order = smoothers_.back().size();
    coarsest_ = Matrix<PublicScalar<T>>::uninitialized(order, order, Device(stream.backend()));
    stream.send(inverse.elements.data(), coarsest_.data(), inverse.elements.size() * sizeof(T));
    if (inverse.null_vectors.empty()) return;
    null_modes_.emplace(stream, smoothers_.front().size(), std::ssize(inverse.null_vectors));
    for (const std::vector<T>& vector : inverse.null_vectors) {
      std::vector<Low> low(order);
      std::ranges::transform(vector, low.begin(), [](T element) { return static_cast<Low>(element); });
      stream.send(low.data(), smoothers_.back().x(), order * sizeof(Low));
      for (std::size_t level = transfers_.size(); level-- > 0;) prolong(stream, level, false);
      null_modes_->add(smoothers_.front().x());
    }
  }

  /// y = M x, or if it `adds`, y += M x.
  static void transfer(Stream& stream, const Sparse<Low>& m, const Low* x, bool adds, Low* y) {
    if (stream.backend().is_gpu())
      return multigrid_kernels<Relaxation<Low>>(stream).multiply_rows(stream, 1, rows_of(m), x,
                                                                      adds ? y : nullptr, y);
    sparse_kernels<SparseProduct<Low>>(stream).multiply(stream, 1, rows_of(m), column_at(x, m.columns()),
                                                        adds ? 1 : 0, column_at(y, m.rows()));
  }

  void prolong(Stream& stream, std::size_t level, bool adds) const {
    transfer(stream, transfers_[level].prolongator, smoothers_[level + 1].x(), adds, smoothers_[level].x());
  }

  void forget_partitions_from(std::size_t level) {
    while (partitions_.size() > level) partitions_.pop_back();
  }

  void cycle(Stream& stream, std::size_t level, bool from_zero) {
    Smoother<Low>& here = smoothers_[level];
    if (level == transfers_.size() && coarsest_.size() > 0)
      return multigrid_kernels<Relaxation<Low>>(stream).multiply_dense(
          stream, block_of(coarsest_).transposed(), here.b(), here.x());
    here.smooth(from_zero);
    if (level < transfers_.size()) {
      transfer(stream, transfers_[level].restrictor, here.residual(), false, smoothers_[level + 1].b());
      cycle(stream, level + 1, true);
      if (transfers_[level].is_revisited && level + 1 < transfers_.size()) cycle(stream, level + 1, false);
      prolong(stream, level, true);
    }
    here.smooth(false);
  }

  MultigridSettings<T> settings_;
  int width_ = 1;
  bool is_hermitian_ = true;
  std::deque<Partition> partitions_;
  Matrix<double> scales_;
  Matrix<double> peak_;
  std::deque<Smoother<Low>> smoothers_;
  std::vector<Transfers> transfers_;
  /// The transpose of the last level's inverse. It is empty if that level is large, and is only smoothed.
  Matrix<PublicScalar<T>> coarsest_;
  std::optional<NullModes<Low>> null_modes_;
  Index entries_ = 0;
  Index finest_entries_ = 0;
};

}  // namespace
}  // namespace amg

template <class T>
std::unique_ptr<ApproximateInverse<T>> make_multigrid(const MultigridSettings<T>& settings) {
  return with_scalar<T>(settings.precision.stored,
                        [&]<class Low>(std::type_identity<Low>) -> std::unique_ptr<ApproximateInverse<T>> {
                          return std::make_unique<amg::Multigrid<T, Low>>(settings);
                        });
}

// A saddle point has constraints, or a diagonal with both signs.
template <class T>
MultigridOutlook multigrid_outlook(Stream& stream, const SparseRows<T>& a) {
  auto* signs = stream.result_slot<DiagonalSigns>(false);
  sparse_kernels<SparseJudge<T>>(stream).count_signs(stream, a, signs);
  const DiagonalSigns found = download(stream, signs);
  if (found.positive > 0 && found.negative > 0) return {};
  auto* slot = stream.result_slot<amg::RowVotes>(false);
  amg::multigrid_kernels<amg::Coarsening<T>>(stream).vote_on_rows(stream, a, slot);
  const amg::RowVotes votes = download(stream, slot);
  if (votes.constraints > 0) return {};
  auto* peak = stream.result_slot<amg::Peak>(false);
  amg::multigrid_kernels<amg::Aggregation>(stream).find_longest_row(stream, a, peak);
  const double longest = download(stream, peak).size;
  return {.is_balanced = votes.balanced > 0,
          .is_dominant = votes.dominant > 0,
          .hub_share = longest > amg::longest_plain_row ? longest / a.entries : 0};
}

#define FELSIC_INSTANTIATE(T)                             \
  template decltype(make_multigrid<T>) make_multigrid<T>; \
  template decltype(multigrid_outlook<T>) multigrid_outlook<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
