#include "core/modules.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/text.hpp"

namespace felsic::detail {

void* open_module(const ModuleName& name, ErrorCode code, std::string_view consequence) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&open_module), &own);
  const auto path = std::filesystem::path(own.dli_fname).replace_filename(name.file);
  if (!std::filesystem::exists(path))
    throw Error(code,
                text("{}: Felsic was built without {} (no {})", consequence, name.library, path.string()));
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* function = handle != nullptr ? dlsym(handle, name.entry) : nullptr;
  if (function == nullptr) throw Error(code, text("{}: {}", consequence, dlerror()));
  return function;
}

}  // namespace felsic::detail
