/* The routines of magmasparse.h. Included once for each precision. */
/* clang-format off */
/* These borrow the caller's arrays. The _gpu and _dev forms take arrays on the device. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, csrset),
  (magma_int_t m, magma_int_t n, magma_index_t* row, magma_index_t* col, FELSIC_T* val, FELSIC_MATRIX* A,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, csrset_gpu),
  (magma_int_t m, magma_int_t n, magma_index_t* row, magma_index_t* col, FELSIC_T* val, FELSIC_MATRIX* A,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vset),
  (magma_int_t m, magma_int_t n, FELSIC_T* val, FELSIC_MATRIX* v, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vset_dev),
  (magma_int_t m, magma_int_t n, FELSIC_T* val, FELSIC_MATRIX* v, magma_queue_t queue))
/* These give the matrix's own arrays if it is on that side, and otherwise copies that the caller frees. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, csrget),
  (FELSIC_MATRIX A, magma_int_t* m, magma_int_t* n, magma_index_t** row, magma_index_t** col, FELSIC_T** val,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, csrget_gpu),
  (FELSIC_MATRIX A, magma_int_t* m, magma_int_t* n, magma_index_t** row, magma_index_t** col, FELSIC_T** val,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vget),
  (FELSIC_MATRIX v, magma_int_t* m, magma_int_t* n, FELSIC_T** val, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vget_dev),
  (FELSIC_MATRIX v, magma_int_t* m, magma_int_t* n, FELSIC_T** val, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vcopy),
  (FELSIC_MATRIX v, magma_int_t* m, magma_int_t* n, FELSIC_T* val, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vcopy_dev),
  (FELSIC_MATRIX v, magma_int_t* m, magma_int_t* n, FELSIC_T* val, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vinit),
  (FELSIC_MATRIX* x, magma_location_t location, magma_int_t m, magma_int_t n, FELSIC_T value,
   magma_queue_t queue))
/* Each part of each element is uniform on (-1, 1). */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vinit_rand),
  (FELSIC_MATRIX* x, magma_location_t location, magma_int_t m, magma_int_t n, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, write_vector),
  (FELSIC_MATRIX x, const char* filename, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, vread),
  (FELSIC_MATRIX* x, magma_int_t length, const char* filename, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _csr_mtx),
  (FELSIC_MATRIX* A, const char* filename, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, write_csrtomtx),
  (FELSIC_MATRIX A, const char* filename, magma_queue_t queue))
/* Writes row by row in either order. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, write_csr_mtx),
  (FELSIC_MATRIX A, magma_order_t order, const char* filename, magma_queue_t queue))
/* The Laplacian on a grid of n by n. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, m_5stencil),
  (magma_int_t n, FELSIC_MATRIX* A, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mtransfer),
  (FELSIC_MATRIX A, FELSIC_MATRIX* B, magma_location_t src, magma_location_t dst, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mconvert),
  (FELSIC_MATRIX A, FELSIC_MATRIX* B, magma_storage_t old_format, magma_storage_t new_format,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mtranspose),
  (FELSIC_MATRIX A, FELSIC_MATRIX* B, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mtransposeconjugate),
  (FELSIC_MATRIX A, FELSIC_MATRIX* B, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mscale),
  (FELSIC_MATRIX* A, magma_scale_t scaling, magma_queue_t queue))
/* Writes the factors of each of n scalings to a vector that the caller has made. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mscale_generate),
  (magma_int_t n, magma_scale_t* scaling, magma_side_t* side, FELSIC_MATRIX* A, FELSIC_MATRIX* scaling_factors,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mscale_apply),
  (magma_int_t n, magma_side_t* side, FELSIC_MATRIX* scaling_factors, FELSIC_MATRIX* A, magma_queue_t queue))
/* vecB = diag(vecA) vecB. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, dimv),
  (FELSIC_MATRIX* vecA, FELSIC_MATRIX* vecB, magma_queue_t queue))
/* The Frobenius norm of A - B. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mdiff),
  (FELSIC_MATRIX A, FELSIC_MATRIX B, real_Double_t* res, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, mfree),
  (FELSIC_MATRIX* A, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, print_matrix),
  (FELSIC_MATRIX A, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, print_vector),
  (FELSIC_MATRIX x, magma_int_t offset, magma_int_t length, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _spmv),
  (FELSIC_T alpha, FELSIC_MATRIX A, FELSIC_MATRIX x, FELSIC_T beta, FELSIC_MATRIX y, magma_queue_t queue))
/* The program defines this, if it has a matrix of the format Magma_SPMVFUNCTION. It queues y = alpha A x + beta y,
 * where x is m by n, and returns 0. Any other result ends the routine that called it, and becomes its code. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, customspmv),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, FELSIC_T beta, FELSIC_T* x, FELSIC_T* y, magma_queue_t queue))
/* The norm of each column of b - A x. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, residual),
  (FELSIC_MATRIX A, FELSIC_MATRIX b, FELSIC_MATRIX x, FELSIC_R* res, magma_queue_t queue))

/* Reads options from argv[*matrices], or from argv[1] if that is 0, and leaves there the first that is none. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, parse_opts),
  (int argc, char** argv, FELSIC_NAME(magma_, opts)* opts, int* matrices, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, solverinfo_init),
  (FELSIC_SOLVER_PAR* solver_par, FELSIC_PRECONDITIONER* precond_par, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, eigensolverinfo_init),
  (FELSIC_SOLVER_PAR* solver_par, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, solverinfo),
  (FELSIC_SOLVER_PAR* solver_par, FELSIC_PRECONDITIONER* precond_par, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, solverinfo_free),
  (FELSIC_SOLVER_PAR* solver_par, FELSIC_PRECONDITIONER* precond_par, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, precondfree),
  (FELSIC_PRECONDITIONER* precond_par, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _precondsetup),
  (FELSIC_MATRIX A, FELSIC_MATRIX b, FELSIC_SOLVER_PAR* solver_par, FELSIC_PRECONDITIONER* precond_par,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _solver),
  (FELSIC_MATRIX A, FELSIC_MATRIX b, FELSIC_MATRIX* x, FELSIC_NAME(magma_, opts)* opts, magma_queue_t queue))
/* clang-format on */
