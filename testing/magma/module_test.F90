! Calls every routine of the module magma.
program module_test
  use magma
  implicit none
  magma_devptr_t :: queue, memory, moved
  integer :: major, minor, micro, number, failures = 0
  real(8) :: earlier, later

  call magmaf_init()
  call magmaf_print_environment()
  call magmaf_wtime(earlier)
  call magmaf_version(major, minor, micro)
  call magmaf_setdevice(0)
  call magmaf_getdevice(number)
  call magmaf_queue_create(number, queue)
  call expect(major == 2 .and. number == 0 .and. magmaf_num_gpus() >= 1 .and. magmaf_getdevice_arch() >= 0, 'runtime', __LINE__)
  call expect(magmaf_malloc(memory, 8) == 0, 'malloc', __LINE__)
  call expect(magmaf_free(memory) == 0, 'free', __LINE__)
  call expect(magmaf_imalloc(memory, 8) == 0, 'imalloc', __LINE__)
  call expect(magmaf_free(memory) == 0, 'free', __LINE__)
  call expect(magmaf_malloc_cpu(memory, 8) == 0, 'malloc_cpu', __LINE__)
  call expect(magmaf_free_cpu(memory) == 0, 'free_cpu', __LINE__)
  call expect(magmaf_malloc_pinned(memory, 8) == 0, 'malloc_pinned', __LINE__)
  call magmaf_ioff1d(moved, memory, 2, 3)
  call expect(moved == memory + 4*sizeof_integer, 'ioff1d', __LINE__)
  call magmaf_ioff2d(moved, memory, 5, 2, 3)
  call expect(moved == memory + 11*sizeof_integer, 'ioff2d', __LINE__)
  call expect(magmaf_free_pinned(memory) == 0, 'free_pinned', __LINE__)
  call expect(magmaf_mem_size(queue) > 0 .and. magmaf_queue_get_device(queue) == 0, 'queue', __LINE__)
  call expect(MagmaNoVec//MagmaVec//MagmaTrue//MagmaTwoNorm == 'nvy2', 'letters', __LINE__)
  call test_s()
  call test_d()
  call test_c()
  call test_z()
  call magmaf_queue_sync(queue)
  call magmaf_queue_destroy(queue)
  call magmaf_wtime(later)
  call expect(later > earlier, 'wtime', __LINE__)
  call magmaf_finalize()
  if (failures > 0) error stop

contains

  subroutine expect(holds, what, line)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    integer, intent(in) :: line
    if (holds) return
    print *, 'wrong: ', what, ', at line', line
    failures = failures + 1
  end

#define EACH "each/module.inc"
#include "each_precision.inc"
end
