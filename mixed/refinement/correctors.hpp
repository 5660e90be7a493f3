// The ways to turn a residual r into a correction dx ≈ A⁻¹ r. M is the product of the factors.
#pragma once

#include "mixed/refinement/stages.hpp"
#include "mixed/refinement/workspace.hpp"
#include "sparse/krylov/gmres.hpp"

namespace felsic::detail {

template <class T>
class Corrector {
 public:
  Corrector() = default;
  Corrector(const Corrector&) = delete;
  Corrector& operator=(const Corrector&) = delete;
  virtual ~Corrector() = default;

  /// Begins a run of steps.
  virtual void begin(const Situation& /*situation*/) {}
  /// x += dx in the running columns. It may overwrite their residuals.
  virtual void correct(Workspace<T>& work, Factorization<T>& factors, const BatchProgress& progress) = 0;
  /// The run has spent all that it may.
  [[nodiscard]] virtual bool is_exhausted() const { return false; }
};

/// Classical iterative refinement: dx = M⁻¹ r.
template <class T>
class PlainCorrector final : public Corrector<T> {
 public:
  void correct(Workspace<T>& work, Factorization<T>& factors, const BatchProgress& progress) override;
};

/// Inexact refinement (Turner and Walker, 1992): an iteration solves A dx = r, as far as would finish the
/// column.
template <class T>
class InexactCorrector final : public Corrector<T> {
 public:
  void correct(Workspace<T>& work, Factorization<T>& factors, const BatchProgress& progress) override;
};

/// Anderson acceleration of depth one (Anderson, 1965): x first goes on along its last correction, as far as
/// that lowers the residual. This spares the steps that the slowest direction of the error would take, and
/// costs no further pass over A.
template <class T>
class AndersonCorrector final : public Corrector<T> {
 public:
  explicit AndersonCorrector(Stream& stream) : last_residuals_(stream), gammas_(stream) {}

  void begin(const Situation& /*situation*/) override { has_last_step_ = false; }
  void correct(Workspace<T>& work, Factorization<T>& factors, const BatchProgress& progress) override;

 private:
  Buffer<T> last_residuals_;
  Buffer<T> gammas_;
  bool has_last_step_ = false;
};

/// Where the solution has exact zeros, refinement only ever shrinks their noise, and the rows that hold
/// nothing else keep a componentwise error of 1. This takes one step, which tries zeros in its place.
template <class T>
class FlushCorrector final : public Corrector<T> {
 public:
  void begin(const Situation& /*situation*/) override { is_done_ = false; }
  void correct(Workspace<T>& work, Factorization<T>& /*factors*/, const BatchProgress& progress) override {
    work.flush_noise(progress.right_hand_sides(Phase::running));
    is_done_ = true;
  }
  [[nodiscard]] bool is_exhausted() const override { return is_done_; }

 private:
  bool is_done_ = false;
};

/// GMRES-IR (Carson and Higham, 2017): dx solves A dx = r by flexible GMRES, preconditioned by M. It
/// converges for condition numbers at which M⁻¹ alone no longer contracts the error.
template <class T>
class GmresCorrector final : public Corrector<T> {
 public:
  GmresCorrector(Stream& stream, const Reductions& reductions) : gmres_(stream, reductions) {}

  void begin(const Situation& situation) override;
  void correct(Workspace<T>& work, Factorization<T>& factors, const BatchProgress& progress) override;
  [[nodiscard]] bool is_exhausted() const override { return allowed_ <= 0; }

  /// Over the corrector's life.
  [[nodiscard]] Index iterations() const { return iterations_; }

 private:
  void correct_column(Workspace<T>& work, Factorization<T>& factors, Index column, double target);

  Gmres<T> gmres_;
  Situation situation_{};
  Index allowed_ = 0;
  Index iterations_ = 0;
};

/// One corrector of each kind, which keeps its memory from one solve to the next.
template <class T>
struct Correctors {
  Correctors(Stream& stream, const Reductions& reductions) : anderson(stream), gmres(stream, reductions) {}

  Corrector<T>& of(CorrectorKind kind) {
    switch (kind) {
      case CorrectorKind::anderson: return anderson;
      case CorrectorKind::inexact: return inexact;
      case CorrectorKind::flush: return flush;
      case CorrectorKind::gmres: return gmres;
      case CorrectorKind::plain: break;
    }
    return plain;
  }

  PlainCorrector<T> plain;
  InexactCorrector<T> inexact;
  AndersonCorrector<T> anderson;
  FlushCorrector<T> flush;
  GmresCorrector<T> gmres;
};

/// x += M⁻¹ r in these columns.
template <class T>
void correct_plainly(Workspace<T>& work, Factorization<T>& factors, Range columns) {
  const auto& v = work.vectors();
  factors.solve(work.map().op(), v.r.columns_in(columns), v.dx.columns_in(columns));
  work.add_correction(columns);
}

}  // namespace felsic::detail
