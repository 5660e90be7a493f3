// MINRES (Paige and Saunders 1975), for a Hermitian A that may be indefinite and a positive definite M. It
// minimizes rᴴ M⁻¹ r over the Krylov space. The Lanczos recurrence, for v normalized so that vᴴ M⁻¹ v = 1, is
//
//   γₖ₊₁ vₖ₊₁ = A M⁻¹ vₖ - δₖ vₖ - γₖ vₖ₋₁,
//
// and Givens rotations update the QR factorization of its tridiagonal matrix, so dx needs only the last three
// search directions.
#include "sparse/krylov/methods.hpp"

namespace felsic::detail {
namespace {

/// The test for an unbounded dx costs an iteration, and so is made only at this one and at each doubling.
constexpr Index first_test_of_growth = 64;

/// In exact arithmetic ‖r - A dx‖ ≤ ‖r‖ in the norm that M⁻¹ defines, so that ‖A dx‖ is at most 2 ‖r‖. The
/// recurrence for the residual goes on falling after rounding has broken that.
template <class T>
bool has_outgrown(const Cycle<T>& cycle, double norm_of_r, T* image, T* room) {
  constexpr double most_growth = 16;
  cycle.multiply(cycle.dx, image, nullptr);
  const double square = real_part(cycle.space->sum(image, cycle.precondition(image, room)).dot);
  return std::sqrt(square) > most_growth * norm_of_r;
}

}  // namespace

template <class T>
Fault run_minres(const Cycle<T>& cycle) {
  VectorOps<T>& space = *cycle.space;
  const auto vectors = space.zeros(6);
  // The Lanczos vectors v are stored times γ, which saves a pass. z is M⁻¹ v, and w is a search direction.
  T* v = cycle.r;
  T* old_v = vectors[0];
  T* w = vectors[1];
  T* old_w = vectors[2];
  T* q = vectors[3];
  std::array rooms{vectors[4], vectors[5]};
  const T* z = cycle.precondition(v, rooms[0]);
  const double first_gamma = std::sqrt(real_part(space.sum(v, z).dot));
  double gamma = first_gamma;
  double old_gamma = 1;
  double eta = gamma;
  std::array cosines{1.0, 1.0};
  std::array sines{0.0, 0.0};
  for (Index iteration = 1, next_test = first_test_of_growth; is_regular(gamma); ++iteration) {
    const double delta = real_part(cycle.multiply(z, q, z).dot) / (gamma * gamma);
    space.combine(old_v, {{1 / gamma, q}, {-delta / gamma, v}, {-gamma / old_gamma, old_v}});
    std::swap(v, old_v);
    std::swap(rooms[0], rooms[1]);
    const T* next_z = cycle.precondition(v, rooms[0]);
    const double next_gamma = std::sqrt(real_part(space.sum(v, next_z).dot));

    // The new column of the tridiagonal matrix, after the last two rotations and a new one.
    const double far = sines[0] * gamma;
    const double near = sines[1] * delta + cosines[0] * cosines[1] * gamma;
    const double unrotated = cosines[1] * delta - cosines[0] * sines[1] * gamma;
    const double diagonal = std::hypot(unrotated, next_gamma);
    if (!is_regular(diagonal)) break;
    cosines = {cosines[1], unrotated / diagonal};
    sines = {sines[1], next_gamma / diagonal};
    space.combine(old_w, {{1 / (gamma * diagonal), z}, {-near / diagonal, w}, {-far / diagonal, old_w}});
    std::swap(w, old_w);
    space.combine(cycle.dx, {{1, cycle.dx}, {cosines[1] * eta, w}});
    eta *= -sines[1];
    z = next_z;
    old_gamma = std::exchange(gamma, next_gamma);
    // |η| is the residual's M⁻¹-norm, whose reduction stands in for that of the 2-norm.
    if (cycle.report(cycle.norm * std::fabs(eta) / first_gamma) == Next::stop) return Fault::none;
    if (iteration < next_test) continue;
    if (has_outgrown(cycle, first_gamma, q, rooms[1])) return Fault::unbounded;
    next_test *= 2;
  }
  return Fault::breakdown;
}

#define FELSIC_INSTANTIATE(T) template Fault run_minres(const Cycle<T>&);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
