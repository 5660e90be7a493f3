#include <stdio.h>
#include <stdlib.h>

#include "checks.h"

int main(void) {
  const char* gpu = getenv("FELSIC_TEST_GPU");
  test_refusals();
  test_ordering_and_progress();
  test_factors();
  test_solves(FELSIC_CPU, FELSIC_CPU);
  test_batches(FELSIC_CPU);
  if (gpu != NULL && strcmp(gpu, "1") == 0) {
    test_solves(FELSIC_CPU, FELSIC_GPU);
    test_solves(FELSIC_GPU, FELSIC_GPU);
    test_batches(FELSIC_GPU);
  }
  printf("%d of %d checks failed\n", failure_count, check_count);
  return failure_count == 0 ? 0 : 1;
}
