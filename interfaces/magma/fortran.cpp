// The symbols behind the module magma. Fortran passes everything by reference.
#include <cstring>

#include "felsic_magma/old_forms.h"
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

template <class Parameter>
Parameter from_fortran(const Label& label, void* reference) {
  if constexpr (std::is_enum_v<Parameter>) {
    return typename felsic_magma::Given<Parameter>::Type(*static_cast<const char*>(reference));
  } else if constexpr (std::same_as<Parameter, std::size_t>) {
    return *static_cast<const int*>(reference);
  } else {
    // An address on the device is kept in an integer, as a queue is.
    if constexpr (std::is_pointer_v<Parameter> && !std::same_as<Parameter, magma_queue_t>) {
      if (!label.names_device_memory()) return static_cast<Parameter>(reference);
    }
    // Fortran aligns complex numbers less strictly.
    Parameter value;
    std::memcpy(static_cast<void*>(&value), reference,
                sizeof(Parameter));  // NOLINT(bugprone-sizeof-expression)
    return value;
  }
}

}  // namespace

#define AS_REFERENCE(f, i, x) void* x  // NOLINT(bugprone-macro-parentheses)
#define FROM_REFERENCE(f, i, x) from_fortran<PARAMETER_OF(f, i)>({i, #x}, x)
#define MANGLED(name) name##_
#define FORTRAN(name, f, ...)                                                                     \
  extern "C" Signature<decltype(::f)>::Result MANGLED(name)(EACH(AS_REFERENCE, f, __VA_ARGS__)) { \
    return ::f(EACH(FROM_REFERENCE, f, __VA_ARGS__));                                             \
  }
// The address of an element, whose numbers count from 1.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OFFSETS(in_vector, in_matrix, T)                                                                 \
  extern "C" void MANGLED(in_vector)(T * *moved, T * *dx, const int* incx, const int* i) {               \
    *moved = *dx + Index{*i - 1} * *incx;                                                                \
  }                                                                                                      \
  extern "C" void MANGLED(in_matrix)(T * *moved, T * *dA, const int* ldda, const int* i, const int* j) { \
    *moved = *dA + (*i - 1) + Index{*j - 1} * *ldda;                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define FELSIC_EACH "interfaces/magma/each/fortran.hpp"
#include "felsic_magma/each_precision.h"

FORTRAN(magmaf_version, magma_version, major, minor, micro)
FORTRAN(magmaf_getdevice, magma_getdevice, number)
FORTRAN(magmaf_setdevice, magma_setdevice, number)
FORTRAN(magmaf_queue_create, magma_queue_create, number, created)
FORTRAN(magmaf_queue_destroy, magma_queue_destroy, queue)
FORTRAN(magmaf_queue_sync, magma_queue_sync, queue)
FORTRAN(magmaf_malloc, magma_malloc, pointer, bytes)
FORTRAN(magmaf_imalloc, magma_imalloc, pointer, n)
FORTRAN(magmaf_free, magma_free, dpointer)
FORTRAN(magmaf_malloc_cpu, magma_malloc_cpu, pointer, bytes)
FORTRAN(magmaf_malloc_pinned, magma_malloc_pinned, pointer, bytes)
// These addresses are on the host, but are kept in integers too.
FORTRAN(magmaf_free_cpu, magma_free_cpu, dpointer)
FORTRAN(magmaf_free_pinned, magma_free_pinned, dpointer)
FORTRAN(magmaf_mem_size, magma_mem_size, queue)
FORTRAN(magmaf_queue_get_device, magma_queue_get_device, queue)
OFFSETS(magmaf_ioff1d, magmaf_ioff2d, magma_int_t)

extern "C" {
void magmaf_init_() { magma_init(); }
void magmaf_finalize_() { magma_finalize(); }
void magmaf_print_environment_() { magma_print_environment(); }
magma_int_t magmaf_num_gpus_() { return magma_num_gpus(); }
magma_int_t magmaf_getdevice_arch_() { return magma_getdevice_arch(); }
void magmaf_wtime_(double* seconds) { *seconds = magma_wtime(); }
}

}  // namespace felsic::magma
