// MAGMA 1's calls beside the current ones. It is also valid CUDA.
#include "magma.h"

int main(void) {
  const double given[] = {1, 2, 3, 4};
  double fetched[4] = {0}, *device = NULL;
  magma_queue_t old = NULL, current = NULL;
  magma_queue_create(&old);
  magma_queue_create(0, &current);
  magma_dmalloc(&device, 8);
  magma_dsetmatrix(2, 2, given, 2, device, 2);
  magma_copymatrix(2, 2, sizeof(double), device, 2, device + 4, 2);
  magma_dgetvector(1, device + 4, 1, fetched, 1);
  magma_getvector(1, sizeof(double), device + 5, 1, fetched + 1, 1);
  magma_dgetvector(1, device + 6, 1, fetched + 2, 1, old);
  magma_dgetmatrix(1, 1, device + 7, 1, fetched + 3, 1, current);
  assert(old != NULL && current != NULL);
  for (int i = 0; i < 4; ++i) assert(fetched[i] == given[i]);
  return magma_free(device);
}
