#pragma once

#include <felsic.h>

/// Counts a failure, and prints it with `context` and the last error.
#define CHECK(holds) check((holds), #holds, __FILE__, __LINE__)
/// The call must return `status`, with a message that contains `words`.
#define CHECK_FAILS(call, status, words) \
  CHECK((call) == (status) && strstr(felsic_last_error(), words) != NULL)

void check(int holds, const char* claim, const char* file, int line);
extern char context[200];
extern int check_count;
extern int failure_count;

void* test_copy_to_gpu(const void* from, size_t bytes);
void test_copy_from_gpu(void* to, const void* from, size_t bytes);
void* test_cuda_stream(void);
void test_call_progress_always(int is_on);

/// Solves with the arrays in one place and the solver in another, each `FELSIC_CPU` or `FELSIC_GPU`.
void test_solves(int arrays_at, int solver_at);
void test_batches(int location);
void test_factors(void);
void test_refusals(void);
void test_ordering_and_progress(void);
