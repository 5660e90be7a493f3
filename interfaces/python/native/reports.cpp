// A `Report` as the package's dataclass. Its `__init__` would take longer than a small solve, so the object's
// dictionary is filled directly, as unpickling does.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <string>
#include <vector>

#include "felsic/report.hpp"
#include "interfaces/python/native/arrays.hpp"

namespace felsic::python {
namespace {

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

/// `base.__new__(type, *arguments)`.
nb::object instance(PyTypeObject& base, const nb::type_object& type, const nb::tuple& arguments) {
  const auto make = reinterpret_cast<newfunc>(PyType_GetSlot(&base, Py_tp_new));
  return checked(make(reinterpret_cast<PyTypeObject*>(type.ptr()), arguments.ptr(), nullptr));
}

/// Makes the dictionaries of reports. They share their keys, and any text that is as in the last report.
class FieldMaker {
 public:
  FieldMaker() {
    for_each_field(Report(), [&](const char* key, const auto& /*value*/) {
      fields_.push_back({.key = checked(PyUnicode_InternFromString(key)), .text = {}, .object = nb::str("")});
      all_none_[fields_.back().key] = nb::none();
    });
  }

  nb::object dict_of(const Report& report, const nb::type_object& seconds_type) {
    nb::object all = checked(PyDict_Copy(all_none_.ptr()));
    auto next = fields_.begin();
    for_each_field(report, [&]<class Value>(const char* /*key*/, const Value& value) {
      Field& field = *next++;
      nb::object object;
      if constexpr (std::is_same_v<Value, Report::Seconds>) {
        const nb::tuple times = nb::make_tuple(value.analyse, value.factor, value.refine);
        object = instance(PyTuple_Type, seconds_type, nb::make_tuple(times));
      } else if constexpr (std::is_convertible_v<Value, std::optional<std::string_view>>) {
        object = field.object_for(value);
      } else {
        object = nb::cast(value);
      }
      if (!object.is_none() && PyDict_SetItem(all.ptr(), field.key.ptr(), object.ptr()) != 0)
        throw nb::python_error();
    });
    return all;
  }

 private:
  struct Field {
    nb::object key;
    std::string text;
    nb::object object;

    nb::object object_for(std::optional<std::string_view> wanted) {
      if (!wanted) return nb::none();
      if (*wanted != text) *this = {.key = key, .text = std::string(*wanted), .object = nb::cast(*wanted)};
      return object;
    }
  };

  std::vector<Field> fields_;
  nb::dict all_none_;
};

}  // namespace

void bind_reports(nb::module_& module) {
  const auto as_dataclass =
      [maker = std::make_shared<FieldMaker>(), key = checked(PyUnicode_InternFromString("__dict__"))](
          const Report& report, const nb::type_object& type, const nb::type_object& seconds_type) {
        nb::object made = instance(PyBaseObject_Type, type, nb::tuple());
        // In Python 3.13, `PyObject_GenericSetDict` would leave the object's inline attributes in force.
        if (PyObject_GenericSetAttr(made.ptr(), key.ptr(), maker->dict_of(report, seconds_type).ptr()) != 0)
          throw nb::python_error();
        return made;
      };
  nb::class_<Report>(module, "Report")
      .def_prop_ro("solved", &Report::solved)
      .def_prop_ro("by_krylov_method", [](const Report& report) { return report.ending.has_value(); })
      .def_rw("forward_error_bound", &Report::forward_error_bound)
      .def("allow_for_rounding", allow_for_rounding)
      .def("as_dataclass", as_dataclass);
}

}  // namespace felsic::python
