// Preconditioned conjugate gradients (Hestenes and Stiefel 1952), for a Hermitian definite A and M:
//
//   z = M⁻¹ r,   ρ = rᴴ z,   p = z + (ρ / ρ_old) p,   α = ρ / pᴴ A p,   dx += α p,   r -= α A p.
//
// The iterates do not depend on the sign of M, and that of A only negates dx. Flexible CG (Notay, 2000) makes
// p conjugate to the last p explicitly, in place of the ratio of the ρ.
#include "sparse/krylov/methods.hpp"

namespace felsic::detail {

template <class T>
Fault run_cg(const Cycle<T>& cycle) {
  VectorOps<T>& space = *cycle.space;
  const auto vectors = space.zeros(cycle.is_flexible ? 3 : 2);
  T* p = vectors[0];
  T* q = vectors[1];
  T* r = cycle.r;
  double squares = space.sum(r, r).squares;
  double sign_of_a = cycle.sign_of_a;
  double sign_of_m = cycle.sign_of_m;
  for (double last_rho = 1, last_curvature = 1, p_m_p = 0;;) {
    const T* z = cycle.precondition(r, vectors.back());
    // With no preconditioner ρ is ‖r‖², which the last update of r has already summed.
    const double rho = z == r ? squares : real_part(space.sum(r, z).dot);
    if (sign_of_m == 0) sign_of_m = std::copysign(1.0, rho);
    if (!(sign_of_m * rho > 0 && std::isfinite(rho))) return Fault::breakdown;
    const double beta = cycle.is_flexible ? -real_part(space.sum(q, z).dot) / last_curvature : rho / last_rho;
    space.combine(p, {{1, z}, {beta, p}});
    const double curvature = real_part(cycle.multiply(p, q, p).dot);
    if (!std::isfinite(curvature)) return Fault::breakdown;
    p_m_p = rho + beta * beta * p_m_p;
    if (cycle.curvatures) cycle.curvatures->add(curvature / p_m_p);
    if (sign_of_a == 0) sign_of_a = std::copysign(1.0, curvature);
    if (sign_of_a * curvature <= 0) return Fault::indefinite;
    last_rho = rho;
    last_curvature = curvature;
    space.combine(cycle.dx, {{1, cycle.dx}, {rho / curvature, p}});
    squares = space.add(r, {-rho / curvature, q}).squares;
    if (cycle.lanczos) cycle.lanczos->append(rho / curvature, beta);
    const Next next = cycle.report(std::sqrt(squares));
    if (next == Next::stop) return Fault::none;
    if (next == Next::go_on_replaced) squares = space.sum(r, r).squares;
  }
}

#define FELSIC_INSTANTIATE(T) template Fault run_cg(const Cycle<T>&);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
