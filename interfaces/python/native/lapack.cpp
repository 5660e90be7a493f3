// The dense routines. Each works in place, in the precision and on the device of its arrays.
#include "felsic/lapack.hpp"

#include "felsic/blas.hpp"
#include "interfaces/python/native/arrays.hpp"
#include "interfaces/python/native/choices.hpp"

namespace felsic::python {
namespace {

Uplo triangle(bool lower) { return lower ? Uplo::lower : Uplo::upper; }
Direct direction(bool backward) { return backward ? Direct::backward : Direct::forward; }
StoreV storage(bool rowwise) { return rowwise ? StoreV::rowwise : StoreV::columnwise; }

/// Calls `work.operator()<T>(queue)` without the GIL, for the type and the device of `result`.
template <class Work>
auto writing(const Writable& result, const Work& work) {
  const WithoutGil release;
  const Queue queue(device_of(result));
  return in_any_precision(result.dtype(), [&]<class T> { return work.template operator()<T>(queue); });
}

Index factor_lu(const Writable& a, const Writable& pivots) {
  return writing(
      a, [&]<class T>(const Queue& queue) { return getrf<T>(queue, view_of<T>(a), view_of<int>(pivots)); });
}

void solve_lu(const Readable& factors, const Readable& pivots, const Writable& b, nb::handle op) {
  const Op chosen = op_named(op);
  writing(b, [&]<class T>(const Queue& queue) {
    getrs<T>(queue, chosen, view_of<const T>(factors), view_of<const int>(pivots), view_of<T>(b));
  });
}

Index invert_lu(const Writable& factors, const Readable& pivots) {
  return writing(factors, [&]<class T>(const Queue& queue) {
    return getri<T>(queue, view_of<T>(factors), view_of<const int>(pivots));
  });
}

Index factor_cholesky(const Writable& a, bool lower) {
  return writing(
      a, [&]<class T>(const Queue& queue) { return potrf<T>(queue, triangle(lower), view_of<T>(a)); });
}

void solve_cholesky(const Readable& factor, const Writable& b, bool lower) {
  writing(b, [&]<class T>(const Queue& queue) {
    potrs<T>(queue, triangle(lower), view_of<const T>(factor), view_of<T>(b));
  });
}

Index invert_cholesky(const Writable& factor, bool lower) {
  return writing(factor, [&]<class T>(const Queue& queue) {
    return potri<T>(queue, triangle(lower), view_of<T>(factor));
  });
}

void solve_triangle(const Readable& a, const Writable& b, bool lower, nb::handle op, bool unit) {
  const Op chosen = op_named(op);
  writing(b, [&]<class T>(const Queue& queue) {
    trsm<T>(queue, Side::left, triangle(lower), chosen, unit ? Diag::unit : Diag::non_unit, 1,
            view_of<const T>(a), view_of<T>(b));
    // A routine of the BLAS only queues its work.
    queue.synchronize();
  });
}

void factor_qr(const Writable& a, const Writable& tau) {
  writing(a, [&]<class T>(const Queue& queue) { geqrf<T>(queue, view_of<T>(a), view_of<T>(tau)); });
}

void form_block_reflector(const Readable& v, const Readable& tau, const Writable& t, bool backward,
                          bool rowwise) {
  writing(t, [&]<class T>(const Queue& queue) {
    larft<T>(queue, direction(backward), storage(rowwise), view_of<const T>(v), view_of<const T>(tau),
             view_of<T>(t));
  });
}

void apply_block_reflector(const Readable& v, const Readable& t, const Writable& c, bool right, nb::handle op,
                           bool backward, bool rowwise) {
  const Op chosen = op_named(op);
  writing(c, [&]<class T>(const Queue& queue) {
    larfb<T>(queue, right ? Side::right : Side::left, chosen, direction(backward), storage(rowwise),
             view_of<const T>(v), view_of<const T>(t), view_of<T>(c));
  });
}

}  // namespace

void bind_lapack(nb::module_& module) {
  module.def("getrf", factor_lu);
  module.def("getrs", solve_lu);
  module.def("getri", invert_lu);
  module.def("potrf", factor_cholesky);
  module.def("potrs", solve_cholesky);
  module.def("potri", invert_cholesky);
  module.def("trsm", solve_triangle);
  module.def("geqrf", factor_qr);
  module.def("larft", form_block_reflector);
  module.def("larfb", apply_block_reflector);
}

}  // namespace felsic::python
