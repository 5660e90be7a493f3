// The enumerations that Python gives by name.
#pragma once

#include <fmt/format.h>
#include <nanobind/stl/string_view.h>

#include <string>

#include "interfaces/names.hpp"
#include "interfaces/python/native/arrays.hpp"

namespace felsic::python {

/// The value that Python calls `name`. `key` is the keyword that was given it, for the message.
template <class Choice>
Choice value_named(const names::Table<Choice>& table, const char* key, nb::handle name) {
  std::string_view text;
  if (nb::try_cast(name, text)) {
    const auto found = std::ranges::find(table, text, &names::Named<Choice>::name);
    if (found != table.end()) return found->value;
  }
  std::string known;
  for (const auto& entry : table) known += fmt::format("{}{}", known.empty() ? "" : ", ", entry.name);
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} is {}, and must be one of {}", key, nb::repr(name).c_str(), known));
}

inline Op op_named(nb::handle name) {
  static const names::Table<Op> table = names::ops();
  return value_named(table, "op", name);
}

}  // namespace felsic::python
