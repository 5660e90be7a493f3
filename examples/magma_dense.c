// cc magma_dense.c $(pkg-config --cflags --libs felsic-magma)
#include <stdio.h>

#include "magma_v2.h"

int main(void) {
  enum { n = 3 };
  const double a[] = {2, -1, 0, -1, 2, -1, 0, -1, 2}, b[] = {1, 0, 1};
  double x[n], *da = NULL, *db = NULL, *dx = NULL;
  magma_int_t ipiv[n], iter = 0, info = 0;
  magma_queue_t queue = NULL;

  if (magma_init() || magma_dmalloc(&da, n * n) || magma_dmalloc(&db, n) || magma_dmalloc(&dx, n)) return 1;
  magma_queue_create(0, &queue);
  magma_dsetmatrix(n, n, a, n, da, n, queue);
  magma_dsetvector(n, b, 1, db, 1, queue);
  if (magma_dsgesv_gpu(MagmaNoTrans, n, 1, da, n, ipiv, NULL, db, n, dx, n, NULL, NULL, &iter, &info))
    return 1;
  magma_dgetvector(n, dx, 1, x, 1, queue);
  printf("x = %g %g %g, after %d corrections\n", x[0], x[1], x[2], iter);

  magma_free(da);
  magma_free(db);
  magma_free(dx);
  magma_queue_destroy(queue);
  return magma_finalize();
}
