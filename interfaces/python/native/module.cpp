#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "core/gpus.hpp"
#include "core/room.hpp"
#include "felsic/options.hpp"
#include "interfaces/python/native/arrays.hpp"

namespace felsic::python {
namespace {

nb::object exception_for(ErrorCode code) {
  const auto own = [](const char* name) { return nb::module_::import_("felsic._report").attr(name); };
  if (code == ErrorCode::bad_file) return own("FileError");
  if (code == ErrorCode::device) return own("DeviceError");
  if (code == ErrorCode::not_solved) return own("SolveError");
  if (code == ErrorCode::out_of_memory) return nb::borrow(PyExc_MemoryError);
  if (code == ErrorCode::interrupted) return nb::borrow(PyExc_InterruptedError);
  return nb::borrow(code == ErrorCode::io ? PyExc_OSError : PyExc_ValueError);
}

void set_exception(ErrorCode code, const std::string& text) {
  // A message may quote a file's name or contents, which need not be UTF-8.
  const nb::object message =
      nb::steal(PyUnicode_DecodeUTF8(text.c_str(), std::ssize(text), "backslashreplace"));
  PyErr_SetObject(exception_for(code).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const OptionError& error) {
    // Python's keywords are the library's names for the options, but for this one.
    const std::string keyword(error.option() == "use_guess" ? "guess" : error.option());
    set_exception(error.code(), keyword + (error.what() + error.option().size()));
  } catch (const Error& error) {
    set_exception(error.code(), error.what());
  }
}

std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  for (const Device gpu : Device::gpus()) names.push_back(gpu.name());
  return names;
}

/// Throws if a device lacks `bytes` for `what`.
void require_room(double bytes, const std::string& what, int device) {
  if (device < 0) return detail::require_room(bytes, what);
  detail::Backend& gpu = Device::gpu(device).backend();
  // The caller's array is allocated by another library, which cannot take from Felsic's cache.
  gpu.clear_cache();
  detail::require_room(bytes, what, gpu.make_room_for(bytes));
}

void empty_pools(int gpu) noexcept {
  const WithGil locked;
  // A failure only leaves the memory where it was, which the library then reports.
  PyObject* pools = PyImport_ImportModule("felsic._pools");
  PyObject* result = pools != nullptr ? PyObject_CallMethod(pools, "empty", "i", gpu) : nullptr;
  if (result == nullptr) PyErr_WriteUnraisable(pools);
  Py_XDECREF(result);
  Py_XDECREF(pools);
}

}  // namespace
}  // namespace felsic::python

NB_MODULE(_native, module) {
  using namespace felsic::python;
  nb::register_exception_translator(translate);
  felsic::detail::set_pool_emptier(empty_pools);
  nb::class_<SparseArrays>(module, "SparseArrays")
      .def(nb::init<felsic::Index, Readable, Readable, Readable>());
  module.def("version", felsic::version);
  module.def("gpu_names", gpu_names, Unlocked());
  module.def("first_gpu", [] { return felsic::Device::gpu().index(); }, Unlocked());
  module.def("require_room", require_room, Unlocked());
  bind_reports(module);
  bind_solvers(module);
  bind_routines(module);
  bind_lapack(module);
}
