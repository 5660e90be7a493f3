#include "core/require.hpp"
#include "felsic/krylov.hpp"

namespace felsic {

// The rotations are about the centroid. About a distant origin they would be nearly translations.
Matrix<double> rigid_body_modes(View<const double> coordinates) {
  const Index nodes = coordinates.rows();
  const Index axes = coordinates.columns();
  detail::require(axes == 2 || axes == 3, "the coordinates are {} x {}, and must have 2 or 3 columns", nodes,
                  axes);
  Matrix<double> points = coordinates.to(Device::cpu());
  for (Index axis = 0; axis < axes; ++axis) {
    double centre = 0;
    for (Index i = 0; i < nodes; ++i) centre += points(i, axis) / static_cast<double>(nodes);
    detail::require(std::isfinite(centre), "column {} of the coordinates holds NaN or infinity", axis + 1);
    for (Index i = 0; i < nodes; ++i) points(i, axis) -= centre;
  }
  const Index rotations = axes == 2 ? 1 : 3;
  Matrix<double> modes(nodes * axes, axes + rotations);
  for (Index i = 0; i < nodes; ++i) {
    for (Index axis = 0; axis < axes; ++axis) modes(i * axes + axis, axis) = 1;
    for (Index from = 0; from < rotations; ++from) {
      const Index to = (from + 1) % axes;
      modes(i * axes + from, axes + from) = -points(i, to);
      modes(i * axes + to, axes + from) = points(i, from);
    }
  }
  return modes;
}

}  // namespace felsic
