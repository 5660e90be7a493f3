#pragma once

#include "felsic/auxiliary.hpp"

namespace felsic::magma {

/// Each may be a row or a column.
template <class T>
void copy_vector(const Queue& queue, View<const T> from, View<T> to) {
  if (from.rows() == to.rows()) return lacpy(queue, Part::whole, from, to);
  transpose(queue, from, to);
}

}  // namespace felsic::magma
