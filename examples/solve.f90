! gfortran solve.f90 $(pkg-config --cflags --libs felsic)
program solve
  use, intrinsic :: iso_fortran_env, only: real64
  use felsic
  implicit none

  real(real64), target :: dense(3, 3) = reshape([2, -1, 0, -1, 2, -1, 0, -1, 2], [3, 3])
  ! The same matrix, by the rows of its lower triangle.
  integer, target :: offsets(4) = [1, 2, 4, 6], indices(5) = [1, 1, 2, 2, 3]
  real(real64), target :: values(5) = [2, -1, 2, -1, 2]
  type(felsic_solver) :: solver

  call check(felsic_create(solver, felsic_dense(dense)))
  call solve_and_print()

  call check(felsic_create(solver, felsic_sparse(felsic_csr, offsets, indices, values, felsic_symmetric_lower), &
                           felsic_options(method=felsic_cg, tolerance=1e-12_real64)))
  call solve_and_print()
  call felsic_destroy(solver)

contains

  subroutine solve_and_print()
    real(real64) :: x(3)
    type(felsic_report) :: report
    call check(felsic_solve(solver, [real(real64) :: 1, 0, 1], x))
    call check(felsic_get_report(solver, report))
    print '("x =", 3f5.1, ", backward error", es8.1)', x, report%backward_error
  end subroutine

  subroutine check(status)
    integer, intent(in) :: status
    if (status == felsic_ok) return
    print '(a)', felsic_last_error()
    error stop 1
  end subroutine

end program
