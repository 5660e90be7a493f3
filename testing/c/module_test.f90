! Calls every procedure of the module, and checks that its constants and types are those of felsic.h.
program module_test
  use, intrinsic :: iso_c_binding
  use felsic
  implicit none

  interface
    type(c_ptr) function test_copy_to_gpu(from, bytes) bind(c)
      import
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
    end function
    subroutine test_copy_from_gpu(to, from, bytes) bind(c)
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
    subroutine test_call_progress_always(is_on) bind(c)
      import
      integer(c_int), value :: is_on
    end subroutine
  end interface
  procedure(felsic_progress) :: stop_at_activity

  integer, parameter :: dp = c_double
  complex(dp), parameter :: twist = (0.6_dp, 0.8_dp)
  real(dp), parameter :: wanted(3, 2) = reshape([1, 2, 3, -4, 5, 6], [3, 2])
  real(dp), target :: a(3, 3) = reshape([4, 1, 0, 2, 5, 1, 0, 3, 6], [3, 3])
  ! The columns of a.
  integer(c_int32_t), target :: offsets(4) = [1, 3, 6, 8], indices(7) = [1, 2, 1, 2, 3, 2, 3]
  real(dp), target :: values(7) = [4, 1, 2, 5, 1, 3, 6]
  type(felsic_solver) :: solver
  type(felsic_report) :: report
  character(1) :: gpu
  integer :: failures = 0

  call test_batches()
  call test_real()
  call test_complex()
  call test_choices()
  call test_multigrid()
  call test_failures()
  call test_null_space()
  call test_orderings()
  call test_progress()
  call test_real_factors()
  call test_complex_factors()
  call test_refused_factors()
  call test_tolerance()
  call get_environment_variable("FELSIC_TEST_GPU", gpu)
  if (gpu == "1") call test_gpu()
  call felsic_destroy(solver)
  print '(i0, " checks failed")', failures
  if (failures > 0) error stop 1

contains

  subroutine check(holds, claim)
    logical, intent(in) :: holds
    character(*), intent(in) :: claim
    if (holds) return
    failures = failures + 1
    print '(a, "; last error: ", a)', claim, felsic_last_error()
  end subroutine

  subroutine succeeds(status)
    integer, intent(in) :: status
    call check(status == felsic_ok, "a call failed")
  end subroutine

  subroutine fails(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    call check(status == expected, "the status for: "//words)
    call check(index(felsic_last_error(), words) > 0, "the message for: "//words)
  end subroutine

  subroutine test_null_space()
    real(dp), target :: path(3, 3), ones(3, 1)
    real(dp) :: x(3)
    path = reshape([1, -1, 0, -1, 2, -1, 0, -1, 1], [3, 3])
    ones = 1
    call succeeds(felsic_create(solver, felsic_dense(path), null_space=felsic_dense(ones)))
    call succeeds(felsic_solve(solver, [1.0_dp, 0.0_dp, -1.0_dp], x))
    call check(all(abs(x - [1, 0, -1]) < 1e-12_dp), "the least norm")
    call succeeds(felsic_get_report(solver, report))
    call check(report%rank == -1, "no rank")
    ones(:, 1) = [6, 5, 4]
    call succeeds(felsic_make_consistent(solver, felsic_dense(ones)))
    call check(all(abs(ones(:, 1) - [1, 0, -1]) < 1e-14_dp), "a consistent b")
    call fails(felsic_create(solver, felsic_dense(a), null_space=felsic_dense(ones)), felsic_invalid_argument, &
               "not a null vector")
  end subroutine

  subroutine test_batches()
    real(dp) :: all_a(3, 3, 3), b(3, 2, 3), x(3, 2, 3)
    complex(dp) :: z(3, 2, 1)
    integer(c_int32_t), allocatable :: statuses(:)
    real(dp), allocatable :: errors(:)
    all_a = spread(a, 3, 3)
    b = spread(matmul(a, wanted), 3, 3)
    call succeeds(felsic_solve_batched(twist * all_a(:, :, :1), cmplx(b(:, :, :1), kind=dp), z))
    call check(all(abs(twist * z(:, :, 1) - wanted) < 1e-14_dp), "a complex batch")
    all_a(2, :, 2) = all_a(1, :, 2)
    b(1, 1, 3) = transfer(-1_c_int64_t, 1.0_dp)
    call fails(felsic_solve_batched(all_a, b, x, statuses, errors), felsic_singular, "number 2")
    call check(all(statuses == [felsic_ok, felsic_singular, felsic_not_finite]), "a batch's statuses")
    call check(all(abs(x(:, :, 1) - wanted) < 1e-14_dp) .and. errors(1) < 1e-15_dp, "a batch's answer")
    call fails(felsic_solve_batched(all_a, b, x(:, :, :2), statuses), felsic_invalid_argument, "x has 4 columns")
    call check(.not. allocated(statuses), "the statuses of a call that failed")
  end subroutine

  ! The solver must hold `matrix`. Leaves the report of a solve.
  subroutine solves(matrix, claim)
    real(dp), intent(in) :: matrix(3, 3)
    character(*), intent(in) :: claim
    real(dp) :: x(3, 2), across(2, 3)
    call succeeds(felsic_solve(solver, matmul(matrix, wanted), x))
    call check(all(abs(x - wanted) < 1e-8_dp), claim)
    call succeeds(felsic_solve(solver, matmul(wanted(:, 1), matrix), across(2, :), felsic_transpose))
    call check(all(abs(across(2, :) - wanted(:, 1)) < 1e-8_dp), claim//", transposed")
    call succeeds(felsic_get_report(solver, report))
  end subroutine

  subroutine solves_complex(matrix, claim)
    complex(dp), intent(in) :: matrix(3, 3)
    character(*), intent(in) :: claim
    complex(dp) :: x(3, 2)
    call succeeds(felsic_solve(solver, matmul(matrix, wanted), x, felsic_no_transpose))
    call check(all(abs(x - wanted) < 1e-8_dp), claim)
    call succeeds(felsic_solve(solver, matmul(wanted(:, 2), conjg(matrix)), x(:, 1), felsic_adjoint))
    call check(all(abs(x(:, 1) - wanted(:, 2)) < 1e-8_dp), claim//", adjoint")
  end subroutine

  subroutine test_real()
    integer(c_int64_t), target :: wide_offsets(4), wide_indices(7)
    real(dp), target :: doubled(3, 3), columns(3, 2)
    call succeeds(felsic_create(solver, felsic_dense(a)))
    call solves(a, "dense")
    call check(report%device == felsic_cpu .and. report%backward_error < 1e-15_dp, "the report's figures")
    call check(index(felsic_string(report%device_reason), "too small") > 0, "the report's strings")
    call check(len(felsic_string(report%remedy)) == 0, "an empty string")
    doubled = 2*a
    call succeeds(felsic_refactor(solver, felsic_dense(doubled)))
    columns = matmul(doubled, wanted)
    call succeeds(felsic_solve(solver, felsic_dense(columns), felsic_dense(columns)))
    call check(all(abs(columns - wanted) < 1e-12_dp), "described columns")

    call succeeds(felsic_create(solver, felsic_sparse(felsic_csc, offsets, indices, values)))
    call solves(a, "CSC")
    wide_offsets = offsets
    wide_indices = indices
    call succeeds(felsic_refactor(solver, felsic_sparse(felsic_csr, wide_offsets, wide_indices, values)))
    call solves(transpose(a), "CSR with 64-bit indices")
  end subroutine

  subroutine test_complex()
    integer(c_int64_t), target :: lower_offsets(4) = [1, 3, 4, 5], lower_indices(4) = [1, 2, 2, 3]
    complex(dp), target :: twisted(3, 3), twisted_values(7), whole(3, 3), lower_values(4)
    twisted = twist*a
    twisted_values = twist*values
    call succeeds(felsic_create(solver, felsic_dense(twisted)))
    call solves_complex(twisted, "complex and dense")
    call succeeds(felsic_create(solver, felsic_sparse(felsic_csc, offsets, indices, twisted_values)))
    call solves_complex(twisted, "complex CSC")

    lower_values = [complex(dp) :: 4, twist, 5, 6]
    whole = reshape([complex(dp) :: 4, twist, 0, conjg(twist), 5, 0, 0, 0, 6], [3, 3])
    call succeeds(felsic_create(solver, &
                                felsic_sparse(felsic_csc, lower_offsets, lower_indices, lower_values, felsic_hermitian_lower)))
    call solves_complex(whole, "a Hermitian triangle")
    call succeeds(felsic_create(solver, felsic_dense(whole, felsic_hermitian_upper)))
    call solves_complex(whole, "a dense Hermitian triangle")
    call succeeds(felsic_create(solver, felsic_dense(whole, felsic_symmetric_lower)))
    whole(1, 2) = twist
    call solves_complex(whole, "a dense symmetric triangle")
  end subroutine

  subroutine test_multigrid()
    real(dp), target :: corners(2, 2), modes(4, 3), ones(size(a, 1), 1)
    corners = reshape([0, 2, 0, 0], [2, 2])
    call succeeds(felsic_rigid_body_modes(corners, modes))
    call check(all(nint(modes) == reshape([1, 0, 1, 0, 0, 1, 0, 1, 0, -1, 0, 1], [4, 3])), "the rigid-body modes")
    call check(felsic_rigid_body_modes(corners, ones) == felsic_invalid_argument, "room of the wrong size")
    ones = 1
    call succeeds(felsic_create(solver, felsic_dense(a), near_null_space=felsic_dense(ones)))
    call solves(a, "multigrid")
    call check(report%preconditioner == felsic_amg .and. report%levels == 1, "the levels")
    call check(nint(report%operator_complexity) == 1, "the operator complexity")
  end subroutine

  subroutine test_choices()
    integer, parameter :: methods(*) = [felsic_bicgstab, felsic_gmres, felsic_idr, felsic_gmres, felsic_gmres]
    integer, parameter :: kinds(*) = [felsic_no_preconditioner, felsic_jacobi, felsic_block_jacobi, felsic_ilu0, &
                                      felsic_ic0]
    type(felsic_options) :: options
    integer :: k
    do k = 1, size(kinds)
      options = felsic_options(method=methods(k), preconditioner=kinds(k), precision=felsic_double)
      call succeeds(felsic_create(solver, felsic_sparse(felsic_csc, offsets, indices, values), options))
      call solves(a, "a Krylov method")
      call check(report%method == methods(k) .and. report%preconditioner == kinds(k), "the choices reported")
      call check(report%arithmetic == felsic_fp64, "the arithmetic of double precision")
      call succeeds(felsic_refactor(solver, felsic_sparse(felsic_csr, offsets, indices, values)))
      call solves(transpose(a), "a Krylov method after a refactor")
    end do
    options = felsic_options(precision=felsic_mixed, accuracy=felsic_forward, device=felsic_cpu)
    call succeeds(felsic_create(solver, felsic_dense(a, felsic_symmetric_upper), options))
    call solves(max(a, transpose(a)), "forward accuracy")
    call check(report%method == felsic_cholesky .and. report%precision == felsic_mixed, "mixed Cholesky")
    call check(report%arithmetic == felsic_fp32, "the arithmetic of single precision")
    call check(report%forward_error_bound < 1e-14_dp .and. report%iterations >= 2, "the bound")
  end subroutine

  subroutine test_failures()
    real(dp), target :: singular(3, 3) = 0
    real(dp) :: x(3)
    type(felsic_matrix) :: sparse
    sparse = felsic_sparse(felsic_csr, offsets, indices, values)
    call fails(felsic_create(solver, sparse, felsic_options(method=felsic_cg, accuracy=felsic_forward)), &
               felsic_not_supported, "accuracy")
    call fails(felsic_solve(solver, wanted(:, 1), x), felsic_invalid_argument, "solver is null")
    call fails(felsic_create(solver, sparse, felsic_options(preconditioner=felsic_block_jacobi, block_size=33)), &
               felsic_invalid_argument, "block_size is 33")
    call fails(felsic_create(solver, sparse, felsic_options(device=felsic_gpu, gpu=99)), felsic_device_error, "GPU")
    call fails(felsic_create(solver, felsic_sparse(felsic_csr, offsets, indices, values(:6))), &
               felsic_invalid_argument, "offsets[4] is 8")
    call succeeds(felsic_create(solver, sparse, felsic_options(preconditioner=felsic_jacobi, max_iterations=1)))
    call fails(felsic_solve(solver, wanted(:, 1), x), felsic_not_converged, "limit on iterations")
    call fails(felsic_create(solver, sparse, felsic_options(method=felsic_lu, last_iterate=1)), &
               felsic_not_supported, "last_iterate")
    call succeeds(felsic_create(solver, felsic_dense(singular)))
    call fails(felsic_solve(solver, wanted(:, 1), x(:2)), felsic_invalid_argument, "X is 2 x 1")
    call fails(felsic_solve(solver, wanted(:, 1), x), felsic_singular, "zero")
    call check(index(felsic_version(), ".") > 0, "the version")
  end subroutine

  subroutine test_orderings()
    type(felsic_matrix) :: sparse
    integer(c_int32_t) :: strided(5) = [3, 0, 1, 0, 2]
    sparse = felsic_sparse(felsic_csc, offsets, indices, values)
    call succeeds(felsic_create(solver, sparse, permutation=strided(::2)))
    call solves(a, "a permutation")
    call check(felsic_string(report%ordering) == "given", "the name of a permutation")
    call succeeds(felsic_create(solver, sparse, felsic_options(ordering=felsic_natural)))
    call solves(a, "the natural ordering")
    call check(felsic_string(report%ordering) == "natural", "the name of the natural ordering")
    call succeeds(felsic_create(solver, sparse, felsic_options(ordering=felsic_amd)))
    call succeeds(felsic_create(solver, sparse, felsic_options(ordering=felsic_dissection)))
    call fails(felsic_create(solver, sparse, permutation=[1, 0, 2]), felsic_invalid_argument, &
               "ordering[2] is 0, and must be from 1 to 3")
    call fails(felsic_create(solver, sparse, permutation=[3, 1, 3]), felsic_invalid_argument, &
               "ordering[3] is 3, and so is ordering[1]")
    call fails(felsic_create(solver, sparse, permutation=strided(:0)), felsic_invalid_argument, "length is 0")
    call fails(felsic_create(solver, felsic_dense(a), permutation=[1, 2, 3]), felsic_not_supported, "not dense")
  end subroutine

  subroutine test_progress()
    integer(c_int), target, volatile :: stops_at
    type(felsic_options) :: options
    real(dp) :: x(3)
    options = felsic_options(progress=c_funloc(stop_at_activity), progress_data=c_loc(stops_at))
    call test_call_progress_always(1)
    stops_at = felsic_factorization
    call fails(felsic_create(solver, felsic_dense(a), options), felsic_interrupted, "progress")
    stops_at = felsic_refinement
    call succeeds(felsic_create(solver, felsic_dense(a), options))
    call fails(felsic_solve(solver, wanted(:, 1), x), felsic_interrupted, "progress")
    stops_at = felsic_analysis
    call solves(a, "a solve after an interruption")
    call felsic_destroy(solver)
    call test_call_progress_always(0)
  end subroutine

  subroutine test_real_factors()
    real(dp), parameter :: l(3, 3) = reshape([2, 1, 0, 0, 3, 1, 0, 0, 4], [3, 3])
    real(dp), target :: definite(3, 3), x(3, 2)
    real(dp) :: across(2, 3), sign, logarithm, rcond
    type(felsic_signs) :: signs
    definite = matmul(l, transpose(l))
    call succeeds(felsic_create(solver, felsic_dense(definite), felsic_options(precision=felsic_mixed)))
    call succeeds(felsic_apply(solver, matmul(definite, wanted), x))
    call succeeds(felsic_apply(solver, matmul(definite, wanted(:, 2)), across(1, :)))
    call check(all(abs(x - wanted) < 1e-4_dp) .and. all(abs(across(1, :) - wanted(:, 2)) < 1e-4_dp), "apply")
    call succeeds(felsic_slogdet(solver, sign, logarithm, felsic_present_factors))
    call succeeds(felsic_solve_factor(solver, wanted, x, factors=felsic_present_factors))
    call succeeds(felsic_multiply_factor(solver, wanted, x, factors=felsic_present_factors))
    call succeeds(felsic_factor_report(solver, report))
    call check(report%method == felsic_cholesky .and. report%precision == felsic_mixed, "the present factors")

    call succeeds(felsic_slogdet(solver, sign, logarithm))
    call check(abs(sign - 1) + abs(logarithm - log(576.0_dp)) < 1e-14_dp, "a real determinant")
    call succeeds(felsic_rcond(solver, rcond))
    call check(abs(rcond - 576.0_dp / (20 * 201)) < 1e-12_dp, "the condition estimate")
    call succeeds(felsic_multiply_factor(solver, wanted, x, factors=felsic_double_factors))
    call check(all(abs(x - matmul(l, wanted)) < 1e-13_dp), "a product by the factor")
    call succeeds(felsic_solve_factor(solver, felsic_dense(x), felsic_dense(x)))
    call check(all(abs(x - wanted) < 1e-13_dp), "a solve with the factor, in place")
    call succeeds(felsic_multiply_factor(solver, wanted(:, 1), across(1, :), felsic_transpose))
    call check(all(abs(across(1, :) - matmul(wanted(:, 1), l)) < 1e-13_dp), "a product by the factor's transpose")
    call succeeds(felsic_solve_factor(solver, across(1, :), x(:, 2), felsic_transpose))
    call check(all(abs(x(:, 2) - wanted(:, 1)) < 1e-13_dp), "a solve with the factor's transpose")

    definite(3, 3) = 0
    call succeeds(felsic_create(solver, felsic_dense(definite), felsic_options(method=felsic_ldlt)))
    call succeeds(felsic_inertia(solver, signs))
    call check(all([signs%positive, signs%negative, signs%zero] == [2, 1, 0]) .and. signs%certain == 1, "the inertia")
  end subroutine

  subroutine test_complex_factors()
    complex(dp), parameter :: l(3, 3) = reshape([complex(dp) :: 2, twist, 0, 0, 3, 1, 0, 0, 4], [3, 3])
    complex(dp), target :: matrix(3, 3)
    complex(dp) :: x(3, 2), y(3, 2), sign
    real(dp) :: logarithm
    matrix = matmul(l, conjg(transpose(l)))
    call succeeds(felsic_create(solver, felsic_dense(matrix, felsic_hermitian_lower)))
    call succeeds(felsic_multiply_factor(solver, twist*wanted, x))
    call succeeds(felsic_solve_factor(solver, x, y))
    call check(all(abs(x - matmul(l, twist*wanted)) + abs(y - twist*wanted) < 1e-13_dp), "a complex factor")
    call succeeds(felsic_multiply_factor(solver, twist*wanted(:, 1), x(:, 1), felsic_adjoint))
    call check(all(abs(x(:, 1) - matmul(twist*wanted(:, 1), conjg(l))) < 1e-13_dp), "a product by its adjoint")
    call succeeds(felsic_solve_factor(solver, x(:, 1), y(:, 2), felsic_adjoint))
    call check(all(abs(y(:, 2) - twist*wanted(:, 1)) < 1e-13_dp), "a solve with its adjoint")

    matrix = twist*a
    call succeeds(felsic_create(solver, felsic_dense(matrix)))
    call succeeds(felsic_slogdet(solver, sign, logarithm))
    call check(abs(sign - twist**3) + abs(logarithm - log(96.0_dp)) < 1e-14_dp, "a complex determinant")
    call succeeds(felsic_apply(solver, matmul(matrix, wanted), x))
    call check(all(abs(x - wanted) < 1e-13_dp), "a complex apply")
    call succeeds(felsic_apply(solver, matmul(wanted(:, 2), conjg(matrix)), x(:, 1), felsic_adjoint))
    call check(all(abs(x(:, 1) - wanted(:, 2)) < 1e-13_dp), "an adjoint apply")
  end subroutine

  subroutine test_refused_factors()
    real(dp), target :: singular(3, 3) = 0
    real(dp) :: x(3), logarithm
    complex(dp) :: sign
    call succeeds(felsic_create(solver, felsic_dense(a)))
    call succeeds(felsic_factor_report(solver))
    call fails(felsic_solve_factor(solver, wanted(:, 1), x), felsic_no_factors, "positive definite")
    call fails(felsic_multiply_factor(solver, wanted(:, 1), x, factors=felsic_double), felsic_invalid_argument, &
               "factors is 601")
    call fails(felsic_apply(solver, wanted(:, 1), x(:2)), felsic_invalid_argument, "X is 2 x 1")
    call fails(felsic_slogdet(solver, sign, logarithm), felsic_invalid_argument, "sign is complex")
    call succeeds(felsic_create(solver, felsic_dense(singular)))
    call fails(felsic_factor_report(solver, report), felsic_singular, "singular")
    call check(report%status == felsic_singular, "the report of a singular matrix")
  end subroutine

  subroutine test_tolerance()
    real(dp) :: x(3)
    call succeeds(felsic_create(solver, felsic_dense(a), felsic_options(precision=felsic_mixed)))
    call succeeds(felsic_solve(solver, wanted(:, 1)/7, x, tolerance=1e-3_dp))
    call succeeds(felsic_get_report(solver, report))
    call check(report%relative_residual <= 1e-3_dp .and. report%relative_residual > 1e-12_dp, "a loose tolerance")
    call fails(felsic_solve(solver, wanted(:, 1), x, tolerance=-1.0_dp), felsic_invalid_argument, "tolerance is -1")
  end subroutine

  subroutine test_gpu()
    real(dp), target :: columns(3, 2)
    type(felsic_matrix) :: matrix, both
    columns = matmul(a, wanted)
    matrix = felsic_matrix(rows=3, columns=3, ld=3, location=felsic_gpu)
    matrix%values = test_copy_to_gpu(c_loc(a), c_sizeof(a))
    both = felsic_matrix(rows=3, columns=2, ld=3, location=felsic_gpu)
    both%values = test_copy_to_gpu(c_loc(columns), c_sizeof(columns))
    call succeeds(felsic_create(solver, matrix))
    call succeeds(felsic_solve(solver, both, both))
    call test_copy_from_gpu(c_loc(columns), both%values, c_sizeof(columns))
    call check(all(abs(columns - wanted) < 1e-12_dp), "arrays on the GPU")
    call solves(a, "a matrix on the GPU")
    call check(report%device == felsic_gpu, "the device")
  end subroutine

end program

integer(c_int) function stop_at_activity(activity, done, data) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), value :: activity
  real(c_double), value :: done
  type(c_ptr), value :: data
  integer(c_int), pointer :: stops_at
  if (done < 0 .or. done > 1) error stop "the share is out of range"
  call c_f_pointer(data, stops_at)
  stop_at_activity = merge(1, 0, activity == stops_at)
end function
