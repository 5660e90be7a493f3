! MAGMA's Fortran interface. Addresses on the device and queues are integer(8), and options are letters.
! It holds no code, so any compiler can build it from the installed source.
module magma
  implicit none

  character, parameter :: MagmaNoTrans = 'n', MagmaTrans = 't', MagmaConjTrans = 'c'
  character, parameter :: MagmaUpper = 'u', MagmaLower = 'l', MagmaFull = 'f'
  character, parameter :: MagmaNonUnit = 'n', MagmaUnit = 'u', MagmaLeft = 'l', MagmaRight = 'r'
  character, parameter :: MagmaForward = 'f', MagmaBackward = 'b', MagmaColumnwise = 'c', MagmaRowwise = 'r'
  character, parameter :: MagmaOneNorm = '1', MagmaInfNorm = 'i', MagmaMaxNorm = 'm', MagmaFrobeniusNorm = 'f'
  character, parameter :: MagmaTwoNorm = '2', MagmaBothSides = 'b', MagmaQ = 'q', MagmaP = 'p'
  character, parameter :: MagmaFalse = 'n', MagmaTrue = 'y', MagmaRowMajor = 'r', MagmaColMajor = 'c'
  character, parameter :: MagmaNoVec = 'n', MagmaVec = 'v', MagmaIVec = 'i', MagmaAllVec = 'a', MagmaSomeVec = 's'
  character, parameter :: MagmaOverwriteVec = 'o', MagmaBacktransVec = 'b'
  character, parameter :: MagmaRangeAll = 'a', MagmaRangeV = 'v', MagmaRangeI = 'i'
  integer, parameter :: sizeof_integer = 4, sizeof_real = 4, sizeof_double = 8
  integer, parameter :: sizeof_complex = 8, sizeof_complex_16 = 16

  interface
    subroutine magmaf_init()
    end
    subroutine magmaf_finalize()
    end
    subroutine magmaf_print_environment()
    end
    subroutine magmaf_version(major, minor, micro)
      integer :: major, minor, micro
    end
    integer function magmaf_num_gpus()
    end
    integer function magmaf_getdevice_arch()
    end
    subroutine magmaf_getdevice(number)
      integer :: number
    end
    subroutine magmaf_setdevice(number)
      integer :: number
    end
    subroutine magmaf_queue_create(number, queue)
      integer :: number
      integer(8) :: queue
    end
    subroutine magmaf_queue_destroy(queue)
      integer(8) :: queue
    end
    subroutine magmaf_queue_sync(queue)
      integer(8) :: queue
    end
    subroutine magmaf_wtime(seconds)
      real(8) :: seconds
    end
    integer function magmaf_malloc(pointer, bytes)
      integer(8) :: pointer
      integer :: bytes
    end
    integer function magmaf_imalloc(pointer, n)
      integer(8) :: pointer
      integer :: n
    end
    integer function magmaf_free(pointer)
      integer(8) :: pointer
    end
    integer function magmaf_malloc_cpu(pointer, bytes)
      integer(8) :: pointer
      integer :: bytes
    end
    integer function magmaf_free_cpu(pointer)
      integer(8) :: pointer
    end
    integer function magmaf_malloc_pinned(pointer, bytes)
      integer(8) :: pointer
      integer :: bytes
    end
    integer function magmaf_free_pinned(pointer)
      integer(8) :: pointer
    end
    integer(8) function magmaf_mem_size(queue)
      integer(8) :: queue
    end
    integer function magmaf_queue_get_device(queue)
      integer(8) :: queue
    end
    subroutine magmaf_ioff1d(moved, dx, incx, i)
      integer(8) :: moved, dx
      integer :: incx, i
    end
    subroutine magmaf_ioff2d(moved, dA, ldda, i, j)
      integer(8) :: moved, dA
      integer :: ldda, i, j
    end

#define EACH "routines.inc"
#include "each_precision.inc"
  end interface
end module
