// The tuned numbers of algebraic multigrid. They were chosen by the time of set-up and solve together, over
// diffusion with and without jumps and anisotropy, elasticity, convection and graph Laplacians.
#pragma once

#include "felsic/types.hpp"

namespace felsic::detail::amg {

/// The most unknowns of a node, and so the most vectors of a near null space. Kernels keep arrays of this
/// size.
inline constexpr int most_width = 12;
/// The most unknowns of a node that are found from the pattern, which is those of a shell.
inline constexpr int most_found_width = 6;

// Whether a matrix suits multigrid

inline constexpr Index sampled_rows = 1 << 12;
/// A row's sum, as a share of its terms. With more, the condition number is a few hundred at most, and Jacobi
/// is faster. A negative sum is that of a wave equation, unless it is the rounding of a file's six digits.
inline constexpr double most_row_sum = 0.002;
inline constexpr double least_row_sum = -1e-5;
/// The moduli of a row over its diagonal. An M-matrix has 2, and linear tetrahedra a little more. Elasticity,
/// a plate and central differences of strong convection have 3 or more.
inline constexpr double most_terms_over_diagonal = 2.6;
/// By how much of a row's terms its column's sum may differ from its own. Convection leaves them alike. Rows
/// that were scaled apart do not, and would get the wrong weights in the coarse equations.
inline constexpr double most_column_excess = 0.1;
/// Beyond this, convection dominates diffusion. ILU(0) is then nearly exact if the numbering follows the
/// flow.
inline constexpr double most_asymmetry = 0.5;
/// A longer row is that of a hub.
inline constexpr double longest_plain_row = 4096;

// Strength of connection

/// A link is strong for a node if it is at least this share of the node's strongest. It is just above the
/// quarter that the corners of stretched bilinear elements have, which are not strong.
inline constexpr double strong_share = 0.26;
/// The norms of blocks vary more than entries do.
inline constexpr double block_strong_share = 0.1;
/// A node whose links add up to less than this share of its diagonal is left to the smoother.
inline constexpr double dominated_share = 0.2;

// Prolongation

/// The most aggregates that one node interpolates from. This bounds the fill of the coarse matrix.
inline constexpr int most_reach = 4;
/// The damping of the Jacobi step that smooths the prolongator, over the spectral radius (Vaněk, Mandel and
/// Brezina, 1996).
inline constexpr double prolongator_damping = 4.0 / 3;
/// A vector of the near null space is dropped in an aggregate where less than this share of it is independent
/// of the others.
inline constexpr double independent_share = 1e-8;
/// On a mesh, a node's neighbours share their aggregates. Where they do not, as in a social network,
/// smoothing would make the coarse matrix dense. It is left out if A P would have more blocks than this
/// multiple of A's.
inline constexpr double most_product_growth = 3;

// The hierarchy

/// New values keep a level's aggregates unless more than this share of its nodes have lost their strong links
/// to them.
inline constexpr double most_stranded_share = 0.05;
/// A level that keeps more than this share of the unknowns would cost more than it gains.
inline constexpr double least_coarsening = 0.75;
/// A level gets two cycles for each one above it if it has at most this share of that one's entries. This
/// keeps the iterations from growing with the levels. Convection loses more at each level, so it is worth
/// more.
inline constexpr double revisited_share = 0.25;
inline constexpr double unsymmetric_revisited_share = 0.45;
/// The finest matrix is scaled to a unit diagonal, and the aggregates' bases are orthonormal. So on any level
/// a row or a pivot of at most this size is the rounding of a null vector.
inline constexpr double null_size = 1e-13;

// Smoothing

inline constexpr int smoothing_degree = 2;
/// On the finest level of a matrix with wider stencils, as of finite elements. Slivers and jumps in stiffness
/// leave errors there that no aggregate holds.
inline constexpr int element_degree = 3;
/// Lanczos's estimate of the largest eigenvalue is low, and is raised by the margin. The smoother tolerates a
/// further quarter.
inline constexpr int lanczos_steps = 8;
inline constexpr double lanczos_margin = 1.05;

}  // namespace felsic::detail::amg
