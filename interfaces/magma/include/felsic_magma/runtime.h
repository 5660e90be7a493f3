/* Devices, queues, events, memory and transfers. With no GPU there is one device, the CPU.
 * A routine that fails says why on standard error. */
#pragma once

#include "../magma_types.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, modernize-redundant-void-arg) */
FELSIC_MAGMA_BEGIN_C

/* Every routine starts the library if it must, so magma_init only tells whether that works. */
magma_int_t magma_init(void);
magma_int_t magma_finalize(void);
void magma_version(magma_int_t* major, magma_int_t* minor, magma_int_t* micro);
void magma_print_environment(void);
const char* magma_strerror(magma_int_t error);
/* Prints that argument `minus_info` of a routine is illegal or, if that is 100 or more, the error's text. */
void magma_xerbla(const char* name, magma_int_t minus_info);

/* How many devices the user asks for: MAGMA_NUM_GPUS in the environment, or 1. magma_getdevices gives all. */
magma_int_t magma_num_gpus(void);
void magma_getdevices(magma_device_t* devices, magma_int_t size, magma_int_t* num_dev);
void magma_getdevice(magma_device_t* device);
void magma_setdevice(magma_device_t device);
/* Such as 900 for compute capability 9.0. The CPU gives 800, since it runs every routine. */
magma_int_t magma_getdevice_arch(void);
/* Bytes that could be allocated now. */
size_t magma_mem_size(magma_queue_t queue);
/* Waits for every stream of the current device. */
void magma_device_sync(void);

/* All four are about the threads of the CPU's BLAS. */
magma_int_t magma_get_lapack_numthreads(void);
magma_int_t magma_get_parallel_numthreads(void);
void magma_set_lapack_numthreads(magma_int_t threads);
void magma_set_omp_numthreads(magma_int_t threads);

/* Seconds from an arbitrary moment. */
real_Double_t magma_wtime(void);
real_Double_t magma_sync_wtime(magma_queue_t queue);

void magma_queue_create(magma_device_t device, magma_queue_t* queue);
/* The stream and the handles stay the caller's. Either handle may be null, and is otherwise bound to the
 * stream. Both ways to create a queue make its device the current one. */
void magma_queue_create_from_cuda(magma_device_t device, struct CUstream_st* stream,
                                  struct cublasContext* cublas, struct cusparseContext* cusparse,
                                  magma_queue_t* queue);
void magma_queue_destroy(magma_queue_t queue);
void magma_queue_sync(magma_queue_t queue);
/* This and magma_event_query do not wait. They give MAGMA_SUCCESS if the work is done, FELSIC_MAGMA_NOT_READY
 * if it is not, or a negative code. */
#define FELSIC_MAGMA_NOT_READY 1
magma_int_t magma_queue_query(magma_queue_t queue);
magma_int_t magma_queue_get_device(magma_queue_t queue);
/* Null on the CPU. */
struct CUstream_st* magma_queue_get_cuda_stream(magma_queue_t queue);
struct cublasContext* magma_queue_get_cublas_handle(magma_queue_t queue);
struct cusparseContext* magma_queue_get_cusparse_handle(magma_queue_t queue);

/* The queue of this thread's calls to the queue-less forms in magma.h. At first it is the default one. */
magma_int_t magmablasSetKernelStream(magma_queue_t queue);
magma_int_t magmablasGetKernelStream(magma_queue_t* queue);
magma_queue_t magmablasGetQueue(void);

void magma_event_create(magma_event_t* event);
void magma_event_create_untimed(magma_event_t* event);
void magma_event_destroy(magma_event_t event);
void magma_event_record(magma_event_t event, magma_queue_t queue);
magma_int_t magma_event_query(magma_event_t event);
void magma_event_sync(magma_event_t event);
void magma_queue_wait_event(magma_queue_t queue, magma_event_t event);

/* Asking for no bytes succeeds, and so does freeing null. */
magma_int_t magma_malloc(magma_ptr* pointer, size_t bytes);
magma_int_t magma_malloc_cpu(void** pointer, size_t bytes);
magma_int_t magma_malloc_pinned(void** pointer, size_t bytes);
magma_int_t magma_free(magma_ptr pointer);
magma_int_t magma_free_cpu(void* pointer);
magma_int_t magma_free_pinned(void* pointer);
/* 1 for an address in a GPU's memory or within a block from magma_malloc, 0 for any other, and -1 on failure.
 */
magma_int_t magma_is_devptr(const void* pointer);
magma_int_t magma_memset(void* pointer, int value, size_t bytes);
magma_int_t magma_memset_async(void* pointer, int value, size_t bytes, magma_queue_t queue);

/* set copies to the device, get from it, and copy within it. All but the _async forms wait until it is done.
 */
#define FELSIC_MAGMA_TRANSFERS(X, p, T) \
  X(p, T, set, )                        \
  X(p, T, get, ) X(p, T, copy, ) X(p, T, set, _async) X(p, T, get, _async) X(p, T, copy, _async)

#define FELSIC_MAGMA_BYTE_TRANSFER(p, T, verb, async)                                                        \
  FELSIC_ROUTINE(void, magma_##verb##vector##async,                                                          \
                 (magma_int_t n, magma_int_t size, const T* from, magma_int_t from_inc, T* to,               \
                  magma_int_t to_inc, magma_queue_t queue))                                                  \
  FELSIC_ROUTINE(void, magma_##verb##matrix##async,                                                          \
                 (magma_int_t m, magma_int_t n, magma_int_t size, const T* from, magma_int_t from_ld, T* to, \
                  magma_int_t to_ld, magma_queue_t queue))
#define FELSIC_MAGMA_TRANSFER(prefix, T, verb, async)                                                       \
  FELSIC_ROUTINE(                                                                                           \
      void, prefix##verb##vector##async,                                                                    \
      (magma_int_t n, const T* from, magma_int_t from_inc, T* to, magma_int_t to_inc, magma_queue_t queue)) \
  FELSIC_ROUTINE(void, prefix##verb##matrix##async,                                                         \
                 (magma_int_t m, magma_int_t n, const T* from, magma_int_t from_ld, T* to,                  \
                  magma_int_t to_ld, magma_queue_t queue))
#define FELSIC_MAGMA_TYPED_TRANSFERS(p, T) FELSIC_MAGMA_TRANSFERS(FELSIC_MAGMA_TRANSFER, magma_##p, T)
#define FELSIC_MAGMA_ALL_TRANSFERS                           \
  FELSIC_MAGMA_TRANSFERS(FELSIC_MAGMA_BYTE_TRANSFER, , void) \
  FELSIC_MAGMA_ELEMENTS(FELSIC_MAGMA_TYPED_TRANSFERS)
#define FELSIC_ROUTINE(Result, name, parameters) Result name parameters;
FELSIC_MAGMA_ALL_TRANSFERS
#undef FELSIC_ROUTINE

#define FELSIC_MAGMA_DECLARE_MEMORY(p, T)                   \
  magma_int_t magma_##p##malloc(T** pointer, size_t n);     \
  magma_int_t magma_##p##malloc_cpu(T** pointer, size_t n); \
  magma_int_t magma_##p##malloc_pinned(T** pointer, size_t n);
FELSIC_MAGMA_ELEMENTS(FELSIC_MAGMA_DECLARE_MEMORY)

FELSIC_MAGMA_END_C
/* NOLINTEND(bugprone-macro-parentheses, modernize-redundant-void-arg) */

FELSIC_MAGMA_INLINE magma_int_t magma_ceildiv(magma_int_t x, magma_int_t y) { return (x + y - 1) / y; }
FELSIC_MAGMA_INLINE magma_int_t magma_roundup(magma_int_t x, magma_int_t y) {
  return magma_ceildiv(x, y) * y;
}
