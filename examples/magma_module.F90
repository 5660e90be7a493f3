! gfortran magma_module.F90 $(pkg-config --cflags --libs felsic-magma)
program magma_module
  use magma
  implicit none
  real(8) :: a(3, 3), x(3)
  magma_devptr_t :: da, dx, queue
  integer :: ipiv(3), info

  a = reshape([2, -1, 0, -1, 2, -1, 0, -1, 2], [3, 3])
  x = [1, 0, 1]
  call magmaf_init()
  call magmaf_queue_create(0, queue)
  if (magmaf_dmalloc(da, 9) /= 0) error stop
  if (magmaf_dmalloc(dx, 3) /= 0) error stop
  call magmaf_dsetmatrix(3, 3, a, 3, da, 3, queue)
  call magmaf_dsetvector(3, x, 1, dx, 1, queue)
  call magmaf_dgesv_gpu(3, 1, da, 3, ipiv, dx, 3, info)
  if (info /= 0) error stop
  call magmaf_dgetvector(3, dx, 1, x, 1, queue)
  print '(a, 3f9.6)', 'x =', x

  info = magmaf_free(da)
  info = magmaf_free(dx)
  call magmaf_queue_destroy(queue)
  call magmaf_finalize()
end
