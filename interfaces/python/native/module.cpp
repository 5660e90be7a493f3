#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "interfaces/python/native/arrays.hpp"

namespace felsic::python {
namespace {

nb::object exception_for(ErrorCode code) {
  const auto own = [](const char* name) { return nb::module_::import_("felsic._report").attr(name); };
  if (code == ErrorCode::bad_file) return own("FileError");
  if (code == ErrorCode::device) return own("DeviceError");
  if (code == ErrorCode::out_of_memory) return nb::borrow(PyExc_MemoryError);
  return nb::borrow(code == ErrorCode::io ? PyExc_OSError : PyExc_ValueError);
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file's name or contents, which need not be UTF-8.
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "backslashreplace"));
    PyErr_SetObject(exception_for(error.code()).ptr(), message.ptr());
  }
}

std::vector<std::string> gpu_names() {
  std::vector<std::string> names;
  for (const Device gpu : Device::gpus()) names.push_back(gpu.name());
  return names;
}

}  // namespace
}  // namespace felsic::python

NB_MODULE(_native, module) {
  using namespace felsic::python;
  nb::register_exception_translator(translate);
  nb::class_<SparseArrays>(module, "SparseArrays")
      .def(nb::init<felsic::Index, Readable, Readable, Readable>());
  module.def("version", felsic::version);
  module.def("gpu_names", gpu_names, Unlocked());
  bind_solvers(module);
  bind_routines(module);
}
