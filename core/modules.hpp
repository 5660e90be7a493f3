#pragma once

#include <string_view>

#include "felsic/error.hpp"

namespace felsic::detail {

/// A module that lies beside libfelsic, and is loaded on first use.
struct ModuleName {
  const char* file;
  /// Its C function that returns the module's object.
  const char* entry;
  /// What a build needs to have the module.
  const char* library;
};

/// Returns the entry's address. On failure it throws `code`, with a message that begins with `consequence`.
void* open_module(const ModuleName& name, ErrorCode code, std::string_view consequence);

template <class Module>
Module& load_module(const ModuleName& name, ErrorCode code, std::string_view consequence) {
  return *reinterpret_cast<Module* (*)()>(open_module(name, code, consequence))();
}

}  // namespace felsic::detail
