#pragma once

#include "sparse/formats/working_matrix.hpp"
#include "sparse/krylov/methods.hpp"
#include "sparse/precond/amg/coarsening.hpp"

namespace felsic::detail::amg {

/// A level's matrix with its smoother: Chebyshev's polynomial of the fourth kind in D⁻¹ A (Lottes, 2023),
/// where D has the rows' 1-norms. That presumes real eigenvalues, so any other matrix gets plain steps of
/// l1-Jacobi.
template <class Low>
class Smoother {
 public:
  Smoother(Stream& stream, const Sparse<Double<Low>>& a, const Double<Low>* inverse_diagonal,
           bool is_hermitian, int degree, bool should_estimate)
      : stream_(&stream),
        a_(stream, a, 1),
        memory_(stream),
        vectors_(memory_.aligned(a.rows(), 5)),
        is_hermitian_(is_hermitian),
        degree_(degree) {
    a_.release_original();
    sparse_kernels<PrecisionCast<Low>>(stream).demote(stream, size(), inverse_diagonal, 1, vector(0));
    if (is_hermitian && should_estimate) radius_ = estimate_radius();
  }

  [[nodiscard]] Index size() const { return vectors_.rows; }
  /// The spectral radius of D⁻¹ A, or a little more.
  [[nodiscard]] double radius() const { return radius_; }
  [[nodiscard]] Low* b() const { return vector(1); }
  [[nodiscard]] Low* x() const { return vector(2); }

  // A fused step cannot work in place, so its iterates alternate between x and a spare vector, and end in x.
  void smooth(bool from_zero) {
    Low* current = x();
    for (int k = 0; k < degree_; ++k) {
      const double momentum = is_hermitian_ && k > 0 ? (2.0 * k - 1) / (2 * k + 3) : 0;
      const double weight = is_hermitian_ ? (8.0 * k + 4) / (2 * k + 3) / radius_ : 1;
      const RelaxationStep<Low> step = step_for(b(), momentum, weight);
      Low* next = is_fused() && (degree_ - k) % 2 == 0 ? image() : x();
      if (from_zero && k == 0) {
        relaxation().relax(*stream_, size(), step, nullptr, next);
      } else if (next != current) {
        relaxation().relax_rows(*stream_, rows_of(a_.compressed_rows()), step, current, next);
      } else {
        multiply(x(), image());
        relaxation().relax(*stream_, size(), step, image(), x());
      }
      current = next;
    }
  }

  /// b - A x, which lasts until the next call.
  const Low* residual() {
    if (is_fused()) {
      relaxation().multiply_rows(*stream_, -1, rows_of(a_.compressed_rows()), x(), b(), image());
      return image();
    }
    multiply(x(), image());
    const std::array terms{Term<Low>{Low(1), b()}, Term<Low>{Low(-1), image()}};
    sparse_kernels<Vectors<Low>>(*stream_).combine(*stream_, size(), terms, image());
    return image();
  }

 private:
  [[nodiscard]] Low* vector(Index j) const { return vectors_.column(j).data; }
  [[nodiscard]] Low* image() const { return vector(3); }

  void multiply(const Low* from, Low* to) { a_.multiply(from, to, nullptr, nullptr); }
  [[nodiscard]] bool is_fused() const { return !a_.is_by_diagonals() && stream_->backend().is_gpu(); }
  [[nodiscard]] const Relaxation<Low>& relaxation() const {
    return multigrid_kernels<Relaxation<Low>>(*stream_);
  }
  [[nodiscard]] RelaxationStep<Low> step_for(const Low* b, double momentum, double weight) const {
    return {b, vector(0), static_cast<Real<Low>>(momentum), static_cast<Real<Low>>(weight), vector(4)};
  }

  /// CG on a random right-hand side carries out the Lanczos process. If it ends early, the bound of 1 stands.
  double estimate_radius() {
    VectorOps<Low> space(*stream_, size());
    kernels<Elementwise<Low>>(*stream_).fill_random(*stream_, column_at(b(), size()), 0);
    stream_->fill_zero(x(), size() * sizeof(Low));
    LanczosMatrix lanczos;
    int steps = 0;
    const Fault fault =
        run_cg<Low>({.space = &space,
                     .r = b(),
                     .dx = x(),
                     .norm = 1,
                     .target = 0,
                     .multiply =
                         [&](const Low* from, Low* to, const Low* against) {
                           a_.multiply(from, to, against, space.slot());
                           return space.last_sums();
                         },
                     .preconditioner =
                         [&](const Low* from, Low* to) {
                           relaxation().relax(*stream_, size(), step_for(from, 0, 1), nullptr, to);
                         },
                     .report = [&](double) { return ++steps < lanczos_steps ? Next::go_on : Next::stop; },
                     .lanczos = &lanczos});
    return fault == Fault::none ? smaller(1.0, lanczos_margin * lanczos.largest_eigenvalue()) : 1;
  }

  Stream* stream_;
  WorkingMatrix<Low> a_;
  Buffer<Low> memory_;
  /// D⁻¹, b, x, A x, and the last step.
  Block<Low> vectors_;
  bool is_hermitian_;
  int degree_;
  double radius_ = 1;
};

}  // namespace felsic::detail::amg
