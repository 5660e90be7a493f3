#include "dense/host/openblas.hpp"

#include <dlfcn.h>

#include <string>
#include <unordered_map>

namespace felsic::detail::host {
namespace {

Dl_info origin_of(void* address) {
  Dl_info origin{};
  dladdr(address, &origin);
  return origin;
}

/// A Fortran routine may be found under an alias, in capitals or without its underscore.
std::string usual_name(void* routine) {
  const char* found = origin_of(routine).dli_sname;
  std::string name = found != nullptr ? found : "";
  for (char& letter : name)
    letter = 'A' <= letter && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return name.find('_') == std::string::npos ? name + '_' : name;
}

/// OpenBLAS's handle if another library has taken the BLAS's names, and otherwise null.
void* hidden_openblas() {
  const Dl_info own = origin_of(reinterpret_cast<void*>(&openblas_get_corename));
  const bool is_hidden = own.dli_fbase != origin_of(reinterpret_cast<void*>(&cblas_dgemm)).dli_fbase;
  return is_hidden ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

}  // namespace

void* in_openblas(void* routine) {
  static void* const library = hidden_openblas();
  if (library == nullptr) return routine;
  thread_local std::unordered_map<void*, void*> known;
  void*& own = known[routine];
  if (own == nullptr) {
    own = dlsym(library, usual_name(routine).c_str());
    if (own == nullptr) own = routine;
  }
  return own;
}

}  // namespace felsic::detail::host
