! Felsic's solvers, for Fortran 2008 and later. It mirrors felsic.h, and docs/c-and-fortran.md is the manual.
module felsic
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: felsic_dense, felsic_sparse, felsic_create, felsic_solve, felsic_refactor, felsic_get_report
  public :: felsic_make_consistent, felsic_destroy, felsic_last_error, felsic_version, felsic_string
  public :: felsic_inertia
  public :: felsic_factor_report, felsic_apply, felsic_slogdet, felsic_rcond, felsic_solve_factor
  public :: felsic_multiply_factor, felsic_rigid_body_modes

  ! Fortran ignores case, so C's FELSIC_DENSE would clash with the function felsic_dense.
  integer(c_int), parameter, public :: &
    felsic_ok = 0, felsic_singular = 1, felsic_not_positive_definite = 2, felsic_not_converged = 3, &
    felsic_ill_conditioned = 4, felsic_invalid_argument = -1, felsic_not_supported = -2, &
    felsic_out_of_memory = -3, felsic_device_error = -4, felsic_internal_error = -5, felsic_interrupted = -6, &
    felsic_no_factors = -7, &
    felsic_default = 0, &
    felsic_dense_format = 100, felsic_csr = 101, felsic_csc = 102, &
    felsic_real = 200, felsic_complex = 201, &
    felsic_int32 = 300, felsic_int64 = 301, &
    felsic_symmetric_lower = 400, felsic_symmetric_upper = 401, &
    felsic_hermitian_lower = 402, felsic_hermitian_upper = 403, &
    felsic_cpu = 500, felsic_gpu = 501, &
    felsic_mixed = 600, felsic_double = 601, &
    felsic_lu = 700, felsic_cholesky = 701, felsic_qr = 702, felsic_cg = 703, felsic_minres = 704, &
    felsic_bicgstab = 705, felsic_gmres = 706, felsic_idr = 707, felsic_ldlt = 708, &
    felsic_no_preconditioner = 800, felsic_jacobi = 801, felsic_block_jacobi = 802, felsic_ilu0 = 803, &
    felsic_ic0 = 804, felsic_amg = 805, &
    felsic_backward = 900, felsic_forward = 901, &
    felsic_no_transpose = 1000, felsic_transpose = 1001, felsic_adjoint = 1002, &
    felsic_fp16x3 = 1100, felsic_fp32 = 1101, felsic_fp64 = 1102, felsic_fp16 = 1103, &
    felsic_amd = 1200, felsic_dissection = 1201, felsic_natural = 1202, &
    felsic_analysis = 1300, felsic_factorization = 1301, felsic_refinement = 1302, &
    felsic_double_factors = 1400, felsic_present_factors = 1401

  ! The function whose c_funloc is the option progress. It returns 0 to go on, and anything else to stop.
  public :: felsic_progress
  abstract interface
    integer(c_int) function felsic_progress(activity, done, data) bind(c)
      import
      integer(c_int), value :: activity
      real(c_double), value :: done
      type(c_ptr), value :: data
    end function
  end interface

  type, bind(c), public :: felsic_signs
    integer(c_int64_t) :: positive = 0, negative = 0, zero = 0
    integer(c_int) :: certain = 0
  end type

  ! The module fills in each type's size.
  type, bind(c), public :: felsic_matrix
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: format = felsic_dense_format, scalar = felsic_real
    integer(c_int64_t) :: rows = 0, columns = 0
    type(c_ptr) :: values = c_null_ptr
    integer(c_int64_t) :: ld = 0, entries = 0
    type(c_ptr) :: offsets = c_null_ptr, indices = c_null_ptr
    integer(c_int32_t) :: index_type = felsic_int32, index_base = 1, triangle = 0, location = 0, gpu = 0, borrow = 0
  end type

  type, bind(c), public :: felsic_options
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: device = 0, gpu = 0
    type(c_ptr) :: cuda_stream = c_null_ptr
    integer(c_int32_t) :: precision = 0, method = 0, accuracy = 0, preconditioner = 0
    real(c_double) :: tolerance = 0
    integer(c_int64_t) :: max_iterations = 0, expected_rhs = 0
    integer(c_int32_t) :: use_guess = 0, restart = 0, shadow_dimension = 0, block_size = 0
    ! The address of a felsic_matrix. The argument null_space of felsic_create sets it.
    type(c_ptr) :: null_space = c_null_ptr
    real(c_double) :: rcond = 0
    integer(c_int32_t) :: best_if_singular = 0, reserved = 0, ordering = 0
    ! The argument permutation of felsic_create sets these three.
    integer(c_int32_t) :: permutation_base = 1
    type(c_ptr) :: permutation = c_null_ptr
    integer(c_int64_t) :: permutation_length = 0
    type(c_funptr) :: progress = c_null_funptr
    type(c_ptr) :: progress_data = c_null_ptr
    ! The argument near_null_space of felsic_create sets it.
    type(c_ptr) :: near_null_space = c_null_ptr
    integer(c_int64_t) :: one_shot = 0, last_iterate = 0
  end type

  ! The function felsic_string turns the report's C strings into Fortran's.
  type, bind(c), public :: felsic_report
    integer(c_size_t) :: size
    integer(c_int32_t) :: status, method, preconditioner, precision, device, ill_conditioned
    integer(c_int64_t) :: iterations
    real(c_double) :: backward_error, relative_residual, forward_error_bound
    real(c_double) :: analyse_seconds, factor_seconds, refine_seconds
    type(c_ptr) :: reason = c_null_ptr, fallback = c_null_ptr, device_reason = c_null_ptr, remedy = c_null_ptr
    type(c_ptr) :: engine = c_null_ptr, reanalysis = c_null_ptr
    integer(c_int64_t) :: factor_entries
    integer(c_int32_t) :: arithmetic = 0, reserved = 0
    integer(c_int64_t) :: rank = -1
    type(c_ptr) :: ordering = c_null_ptr
    integer(c_int64_t) :: levels = 0
    real(c_double) :: operator_complexity = 0
  end type

  type, public :: felsic_solver
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! A description outlives the call that makes it. The arrays are therefore contiguous pointers, for which the
  ! compiler demands a contiguous target, and never makes a temporary copy.
  interface felsic_dense
    module procedure dense_real, dense_complex
  end interface
  interface felsic_sparse
    module procedure sparse_real_32, sparse_real_64, sparse_complex_32, sparse_complex_64
  end interface

  interface felsic_solve
    module procedure solve_described, solve_real_vector, solve_real_matrix, solve_complex_vector, &
      solve_complex_matrix
  end interface
  interface felsic_apply
    module procedure apply_described, apply_real_vector, apply_real_matrix, &
      apply_complex_vector, apply_complex_matrix
  end interface
  interface felsic_solve_factor
    module procedure solve_factor_described, solve_factor_real_vector, solve_factor_real_matrix, &
      solve_factor_complex_vector, solve_factor_complex_matrix
  end interface
  interface felsic_multiply_factor
    module procedure multiply_factor_described, multiply_factor_real_vector, multiply_factor_real_matrix, &
      multiply_factor_complex_vector, multiply_factor_complex_matrix
  end interface
  interface felsic_slogdet
    module procedure slogdet_real, slogdet_complex
  end interface

  ! Describes B or X, where a vector is one column.
  interface as_columns
    module procedure column_real, column_complex, dense_real, dense_complex
  end interface

  ! No description has intent(in): a compiler might then assume that what it points to is not written or kept.
  interface
    integer(c_int) function c_create(solver, a, options) bind(c, name="felsic_create")
      import
      type(c_ptr) :: solver
      type(felsic_matrix) :: a
      type(felsic_options) :: options
    end function
    integer(c_int) function c_solve(solver, op, b, x, tolerance) bind(c, name="felsic_solve_to_tolerance")
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: op
      type(felsic_matrix) :: b, x
      real(c_double), value :: tolerance
    end function
    integer(c_int) function c_make_consistent(solver, op, b) bind(c, name="felsic_make_consistent")
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: op
      type(felsic_matrix) :: b
    end function
    integer(c_int) function c_rigid_body_modes(coordinates, modes) bind(c, name="felsic_rigid_body_modes")
      import
      type(felsic_matrix) :: coordinates, modes
    end function
    integer(c_int) function c_refactor(solver, a) bind(c, name="felsic_refactor")
      import
      type(c_ptr), value :: solver
      type(felsic_matrix) :: a
    end function
    integer(c_int) function c_get_report(solver, report) bind(c, name="felsic_get_report")
      import
      type(c_ptr), value :: solver
      type(felsic_report) :: report
    end function
    integer(c_int) function c_factor_report(solver, report) bind(c, name="felsic_factor_report")
      import
      type(c_ptr), value :: solver
      type(felsic_report) :: report
    end function
    integer(c_int) function c_apply(solver, op, b, x) bind(c, name="felsic_apply")
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: op
      type(felsic_matrix) :: b, x
    end function
    integer(c_int) function c_slogdet(solver, scalar, sign, log_modulus, factors) bind(c, name="felsic_slogdet")
      import
      type(c_ptr), value :: solver, sign
      integer(c_int), value :: scalar, factors
      real(c_double) :: log_modulus
    end function
    integer(c_int) function c_rcond(solver, rcond) bind(c, name="felsic_rcond")
      import
      type(c_ptr), value :: solver
      real(c_double) :: rcond
    end function
    integer(c_int) function c_inertia(solver, signs) bind(c, name="felsic_inertia")
      import
      type(c_ptr), value :: solver
      type(felsic_signs) :: signs
    end function
    integer(c_int) function c_solve_factor(solver, op, b, x, factors) bind(c, name="felsic_solve_factor")
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: op, factors
      type(felsic_matrix) :: b, x
    end function
    integer(c_int) function c_multiply_factor(solver, op, b, x, factors) bind(c, name="felsic_multiply_factor")
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: op, factors
      type(felsic_matrix) :: b, x
    end function
    subroutine c_destroy(solver) bind(c, name="felsic_destroy")
      import
      type(c_ptr), value :: solver
    end subroutine
    type(c_ptr) function c_last_error() bind(c, name="felsic_last_error")
      import
    end function
    type(c_ptr) function c_version() bind(c, name="felsic_version")
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

  ! Batches. The arrays have the shapes a(n, n, count), b(n, k, count) and x(n, k, count).
  public :: felsic_solve_batched
  integer(c_int), parameter, public :: felsic_not_finite = 5
  interface felsic_solve_batched
    module procedure batched_described, batched_real, batched_complex
  end interface
  interface
    integer(c_int) function c_solve_batched(count, a, b, x, statuses, backward_errors, cuda_stream) &
      bind(c, name="felsic_solve_batched")
      import
      integer(c_int64_t), value :: count
      type(felsic_matrix) :: a, b, x
      integer(c_int32_t), intent(inout) :: statuses(*)
      real(c_double), intent(inout) :: backward_errors(*)
      type(c_ptr), value :: cuda_stream
    end function
  end interface

contains

  ! A solver that already holds a matrix is destroyed first. A permutation lists the rows, from 1, in the order of
  ! their elimination.
  integer function felsic_create(solver, a, options, null_space, permutation, near_null_space) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: a
    type(felsic_options), intent(in), optional :: options
    type(felsic_matrix), optional :: null_space, near_null_space
    integer(c_int32_t), intent(in), optional :: permutation(:)
    type(felsic_options) :: chosen
    type(felsic_matrix), target :: columns, near_columns
    integer(c_int32_t), allocatable, target :: rows(:)
    if (present(options)) chosen = options
    if (present(null_space)) then
      columns = sized(null_space)
      chosen%null_space = c_loc(columns)
    end if
    if (present(near_null_space)) then
      near_columns = sized(near_null_space)
      chosen%near_null_space = c_loc(near_columns)
    end if
    if (present(permutation)) then
      ! The copy is contiguous, and its spare element gives even an empty permutation an address.
      rows = [permutation, 0_c_int32_t]
      chosen%permutation_base = 1
      chosen%permutation = c_loc(rows)
      chosen%permutation_length = size(permutation, kind=c_int64_t)
    end if
    chosen%size = c_sizeof(chosen)
    call felsic_destroy(solver)
    status = c_create(solver%handle, sized(a), chosen)
  end function

  integer function felsic_make_consistent(solver, b, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: b
    integer(c_int), intent(in), optional :: op
    status = c_make_consistent(solver%handle, or_default(op), sized(b))
  end function

  ! The coordinates have a row for each node, and the modes one for each unknown.
  integer function felsic_rigid_body_modes(coordinates, modes) result(status)
    real(c_double), contiguous, target, intent(in) :: coordinates(:, :)
    real(c_double), contiguous, target, intent(inout) :: modes(:, :)
    status = c_rigid_body_modes(sized(felsic_dense(coordinates)), sized(felsic_dense(modes)))
  end function

  integer function felsic_refactor(solver, a) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: a
    status = c_refactor(solver%handle, sized(a))
  end function

  integer function felsic_get_report(solver, report) result(status)
    type(felsic_solver), intent(in) :: solver
    type(felsic_report), intent(out) :: report
    report%size = c_sizeof(report)
    status = c_get_report(solver%handle, report)
  end function

  integer function felsic_factor_report(solver, report) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_report), intent(out), optional :: report
    type(felsic_report) :: made
    made%size = c_sizeof(made)
    status = c_factor_report(solver%handle, made)
    if (present(report) .and. status >= 0) report = made
  end function

  integer function felsic_rcond(solver, rcond) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), intent(inout) :: rcond
    status = c_rcond(solver%handle, rcond)
  end function

  integer function felsic_inertia(solver, signs) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_signs), intent(inout) :: signs
    status = c_inertia(solver%handle, signs)
  end function

  subroutine felsic_destroy(solver)
    type(felsic_solver), intent(inout) :: solver
    call c_destroy(solver%handle)
    solver%handle = c_null_ptr
  end subroutine

  function felsic_last_error() result(text)
    character(:), allocatable :: text
    text = felsic_string(c_last_error())
  end function

  function felsic_version() result(text)
    character(:), allocatable :: text
    text = felsic_string(c_version())
  end function

  function felsic_string(c_text) result(text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(c_text)) return
    call c_f_pointer(c_text, letters, [c_strlen(c_text)])
    if (size(letters) > 0) text = transfer(letters, repeat(" ", size(letters)))
  end function

  integer(c_int) function or_default(choice)
    integer(c_int), intent(in), optional :: choice
    or_default = felsic_default
    if (present(choice)) or_default = choice
  end function

  type(felsic_matrix) function sized(a)
    type(felsic_matrix) :: a
    sized = a
    sized%size = c_sizeof(sized)
  end function

  type(felsic_matrix) function described_dense(scalar, extents, values, triangle) result(a)
    integer(c_int), intent(in) :: scalar
    integer(c_int64_t), intent(in) :: extents(2)
    type(c_ptr), value :: values
    integer(c_int), intent(in), optional :: triangle
    a = felsic_matrix(scalar=scalar, rows=extents(1), columns=extents(2), values=values, &
                      ld=max(extents(1), 1_c_int64_t))
    if (present(triangle)) a%triangle = triangle
  end function

  type(felsic_matrix) function dense_real(values, triangle) result(a)
    real(c_double), pointer, contiguous, intent(in) :: values(:, :)
    integer(c_int), intent(in), optional :: triangle
    a = described_dense(felsic_real, shape(values, c_int64_t), c_loc(values), triangle)
  end function

  type(felsic_matrix) function dense_complex(values, triangle) result(a)
    complex(c_double_complex), pointer, contiguous, intent(in) :: values(:, :)
    integer(c_int), intent(in), optional :: triangle
    a = described_dense(felsic_complex, shape(values, c_int64_t), c_loc(values), triangle)
  end function

  type(felsic_matrix) function column_real(values) result(a)
    real(c_double), pointer, contiguous, intent(in) :: values(:)
    a = described_dense(felsic_real, [shape(values, c_int64_t), 1_c_int64_t], c_loc(values))
  end function

  type(felsic_matrix) function column_complex(values) result(a)
    complex(c_double_complex), pointer, contiguous, intent(in) :: values(:)
    a = described_dense(felsic_complex, [shape(values, c_int64_t), 1_c_int64_t], c_loc(values))
  end function

  ! A square matrix, from the lengths and addresses of offsets, indices and values.
  type(felsic_matrix) function described_sparse(format, scalar, index_type, lengths, arrays, triangle) result(a)
    integer(c_int), intent(in) :: format, scalar, index_type
    integer(c_int64_t), intent(in) :: lengths(3)
    type(c_ptr) :: arrays(3)
    integer(c_int), intent(in), optional :: triangle
    a = felsic_matrix(format=format, scalar=scalar, index_type=index_type, rows=lengths(1) - 1, &
                      columns=lengths(1) - 1, entries=minval(lengths(2:)), offsets=arrays(1), &
                      indices=arrays(2), values=arrays(3))
    if (present(triangle)) a%triangle = triangle
  end function

  type(felsic_matrix) function sparse_real_32(format, offsets, indices, values, triangle) result(a)
    integer(c_int), intent(in) :: format
    integer(c_int32_t), pointer, contiguous, intent(in) :: offsets(:), indices(:)
    real(c_double), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in), optional :: triangle
    a = described_sparse(format, felsic_real, felsic_int32, &
                         [shape(offsets, c_int64_t), shape(indices, c_int64_t), shape(values, c_int64_t)], &
                         [c_loc(offsets), c_loc(indices), c_loc(values)], triangle)
  end function

  type(felsic_matrix) function sparse_real_64(format, offsets, indices, values, triangle) result(a)
    integer(c_int), intent(in) :: format
    integer(c_int64_t), pointer, contiguous, intent(in) :: offsets(:), indices(:)
    real(c_double), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in), optional :: triangle
    a = described_sparse(format, felsic_real, felsic_int64, &
                         [shape(offsets, c_int64_t), shape(indices, c_int64_t), shape(values, c_int64_t)], &
                         [c_loc(offsets), c_loc(indices), c_loc(values)], triangle)
  end function

  type(felsic_matrix) function sparse_complex_32(format, offsets, indices, values, triangle) result(a)
    integer(c_int), intent(in) :: format
    integer(c_int32_t), pointer, contiguous, intent(in) :: offsets(:), indices(:)
    complex(c_double_complex), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in), optional :: triangle
    a = described_sparse(format, felsic_complex, felsic_int32, &
                         [shape(offsets, c_int64_t), shape(indices, c_int64_t), shape(values, c_int64_t)], &
                         [c_loc(offsets), c_loc(indices), c_loc(values)], triangle)
  end function

  type(felsic_matrix) function sparse_complex_64(format, offsets, indices, values, triangle) result(a)
    integer(c_int), intent(in) :: format
    integer(c_int64_t), pointer, contiguous, intent(in) :: offsets(:), indices(:)
    complex(c_double_complex), pointer, contiguous, intent(in) :: values(:)
    integer(c_int), intent(in), optional :: triangle
    a = described_sparse(format, felsic_complex, felsic_int64, &
                         [shape(offsets, c_int64_t), shape(indices, c_int64_t), shape(values, c_int64_t)], &
                         [c_loc(offsets), c_loc(indices), c_loc(values)], triangle)
  end function

  integer function solve_described(solver, b, x, op, tolerance) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: b, x
    integer(c_int), intent(in), optional :: op
    real(c_double), intent(in), optional :: tolerance
    real(c_double) :: chosen
    chosen = 0
    if (present(tolerance)) chosen = tolerance
    status = c_solve(solver%handle, or_default(op), sized(b), sized(x), chosen)
  end function

  integer function solve_real_vector(solver, b, x, op, tolerance) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:)
    real(c_double), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op
    real(c_double), intent(in), optional :: tolerance
    status = solve_described(solver, as_columns(b), as_columns(x), op, tolerance)
  end function

  integer function solve_real_matrix(solver, b, x, op, tolerance) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op
    real(c_double), intent(in), optional :: tolerance
    status = solve_described(solver, as_columns(b), as_columns(x), op, tolerance)
  end function

  integer function solve_complex_vector(solver, b, x, op, tolerance) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op
    real(c_double), intent(in), optional :: tolerance
    status = solve_described(solver, as_columns(b), as_columns(x), op, tolerance)
  end function

  integer function solve_complex_matrix(solver, b, x, op, tolerance) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:, :)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op
    real(c_double), intent(in), optional :: tolerance
    status = solve_described(solver, as_columns(b), as_columns(x), op, tolerance)
  end function

  integer function apply_described(solver, b, x, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: b, x
    integer(c_int), intent(in), optional :: op
    status = c_apply(solver%handle, or_default(op), sized(b), sized(x))
  end function

  integer function apply_real_vector(solver, b, x, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:)
    real(c_double), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op
    status = apply_described(solver, as_columns(b), as_columns(x), op)
  end function

  integer function apply_real_matrix(solver, b, x, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op
    status = apply_described(solver, as_columns(b), as_columns(x), op)
  end function

  integer function apply_complex_vector(solver, b, x, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op
    status = apply_described(solver, as_columns(b), as_columns(x), op)
  end function

  integer function apply_complex_matrix(solver, b, x, op) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:, :)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op
    status = apply_described(solver, as_columns(b), as_columns(x), op)
  end function

  integer function solve_factor_described(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: b, x
    integer(c_int), intent(in), optional :: op, factors
    status = c_solve_factor(solver%handle, or_default(op), sized(b), sized(x), or_default(factors))
  end function

  integer function solve_factor_real_vector(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:)
    real(c_double), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op, factors
    status = solve_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function solve_factor_real_matrix(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op, factors
    status = solve_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function solve_factor_complex_vector(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op, factors
    status = solve_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function solve_factor_complex_matrix(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:, :)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op, factors
    status = solve_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function multiply_factor_described(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    type(felsic_matrix) :: b, x
    integer(c_int), intent(in), optional :: op, factors
    status = c_multiply_factor(solver%handle, or_default(op), sized(b), sized(x), or_default(factors))
  end function

  integer function multiply_factor_real_vector(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:)
    real(c_double), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op, factors
    status = multiply_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function multiply_factor_real_matrix(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, contiguous, intent(in) :: b(:, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op, factors
    status = multiply_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function multiply_factor_complex_vector(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:)
    integer(c_int), intent(in), optional :: op, factors
    status = multiply_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function multiply_factor_complex_matrix(solver, b, x, op, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, contiguous, intent(in) :: b(:, :)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:, :)
    integer(c_int), intent(in), optional :: op, factors
    status = multiply_factor_described(solver, as_columns(b), as_columns(x), op, factors)
  end function

  integer function slogdet_real(solver, sign, log_modulus, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    real(c_double), target, intent(inout) :: sign
    real(c_double), intent(inout) :: log_modulus
    integer(c_int), intent(in), optional :: factors
    status = c_slogdet(solver%handle, felsic_real, c_loc(sign), log_modulus, or_default(factors))
  end function

  integer function slogdet_complex(solver, sign, log_modulus, factors) result(status)
    type(felsic_solver), intent(inout) :: solver
    complex(c_double_complex), target, intent(inout) :: sign
    real(c_double), intent(inout) :: log_modulus
    integer(c_int), intent(in), optional :: factors
    status = c_slogdet(solver%handle, felsic_complex, c_loc(sign), log_modulus, or_default(factors))
  end function

  ! The two arrays of results are allocated here, unless the call itself fails.
  integer function batched_described(count, a, b, x, statuses, backward_errors, cuda_stream) result(status)
    integer(c_int64_t), intent(in) :: count
    type(felsic_matrix) :: a, b, x
    integer(c_int32_t), allocatable, intent(out), optional :: statuses(:)
    real(c_double), allocatable, intent(out), optional :: backward_errors(:)
    type(c_ptr), intent(in), optional :: cuda_stream
    integer(c_int32_t), allocatable :: each(:)
    real(c_double), allocatable :: errors(:)
    type(c_ptr) :: stream
    stream = c_null_ptr
    if (present(cuda_stream)) stream = cuda_stream
    allocate (each(count), errors(count))
    status = c_solve_batched(count, sized(a), sized(b), sized(x), each, errors, stream)
    if (status < 0) return
    if (present(statuses)) call move_alloc(each, statuses)
    if (present(backward_errors)) call move_alloc(errors, backward_errors)
  end function

  type(felsic_matrix) function side_by_side(scalar, extents, values)
    integer(c_int), intent(in) :: scalar
    integer(c_int64_t), intent(in) :: extents(3)
    type(c_ptr), value :: values
    side_by_side = described_dense(scalar, [extents(1), extents(2) * extents(3)], values)
  end function

  integer function batched_real(a, b, x, statuses, backward_errors) result(status)
    real(c_double), target, contiguous, intent(in) :: a(:, :, :), b(:, :, :)
    real(c_double), target, contiguous, intent(inout) :: x(:, :, :)
    integer(c_int32_t), allocatable, intent(out), optional :: statuses(:)
    real(c_double), allocatable, intent(out), optional :: backward_errors(:)
    status = batched_described(size(a, 3, c_int64_t), side_by_side(felsic_real, shape(a, c_int64_t), c_loc(a)), &
                               side_by_side(felsic_real, shape(b, c_int64_t), c_loc(b)), &
                               side_by_side(felsic_real, shape(x, c_int64_t), c_loc(x)), statuses, backward_errors)
  end function

  integer function batched_complex(a, b, x, statuses, backward_errors) result(status)
    complex(c_double_complex), target, contiguous, intent(in) :: a(:, :, :), b(:, :, :)
    complex(c_double_complex), target, contiguous, intent(inout) :: x(:, :, :)
    integer(c_int32_t), allocatable, intent(out), optional :: statuses(:)
    real(c_double), allocatable, intent(out), optional :: backward_errors(:)
    status = batched_described(size(a, 3, c_int64_t), side_by_side(felsic_complex, shape(a, c_int64_t), c_loc(a)), &
                               side_by_side(felsic_complex, shape(b, c_int64_t), c_loc(b)), &
                               side_by_side(felsic_complex, shape(x, c_int64_t), c_loc(x)), statuses, backward_errors)
  end function

end module
