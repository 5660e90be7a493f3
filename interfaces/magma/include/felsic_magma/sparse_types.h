/* The structures of magmasparse.h. Included once for each precision. All are plain data, passed by value. */

/* NOLINTBEGIN(modernize-use-using) */
/* A sparse matrix, or with Magma_DENSE a block of vectors. */
typedef struct FELSIC_MATRIX {
  magma_storage_t storage_type;
  magma_location_t memory_location;
  magma_symmetry_t sym;
  magma_diagorder_t diagorder_type;
  magma_uplo_t fill_mode;
  magma_int_t num_rows, num_cols, nnz, max_nnz_row, diameter, true_nnz;
  /* Whether mfree frees the arrays. */
  magma_bool_t ownership;
  FELSIC_EITHER_SIDE(FELSIC_T, val)
  FELSIC_EITHER_SIDE(FELSIC_T, diag)
  FELSIC_EITHER_SIDE(magma_index_t, row)
  FELSIC_EITHER_SIDE(magma_index_t, rowidx)
  FELSIC_EITHER_SIDE(magma_index_t, col)
  FELSIC_EITHER_SIDE(magma_index_t, list)
  magma_index_t* blockinfo;
  magma_int_t blocksize, numblocks, alignment;
  magma_order_t major;
  magma_int_t ld;
  /* Tells whether Felsic made the matrix, and for which variable. */
  uint64_t felsic_mark;
} FELSIC_MATRIX;
typedef FELSIC_MATRIX FELSIC_NAME(magma_, _vector);
typedef FELSIC_MATRIX FELSIC_NAME(magma_, _sparse_matrix);

typedef struct FELSIC_SOLVER_PAR {
  magma_solver_type solver;
  magma_int_t version;
  FELSIC_R atol, rtol;
  magma_int_t maxiter, restart;
  magma_ortho_t ortho;
  magma_int_t numiter, spmv_count;
  FELSIC_R init_res, final_res, iter_res;
  real_Double_t runtime;
  /* The residual and the seconds at every `verbose`-th iteration. */
  real_Double_t* res_vec;
  real_Double_t* timing;
  magma_int_t verbose, num_eigenvalues, ev_length;
  FELSIC_R* eigenvalues;
  FELSIC_T* eigenvectors;
  magma_int_t info;
  /* The length of res_vec and timing. */
  magma_int_t felsic_records;
} FELSIC_SOLVER_PAR;

typedef struct FELSIC_PRECONDITIONER {
  magma_solver_type solver, trisolver;
  magma_int_t levels, sweeps, pattern, bsize, offset;
  magma_precision format;
  FELSIC_R atol, rtol;
  magma_int_t maxiter, restart, numiter, spmv_count;
  FELSIC_R init_res, final_res;
  real_Double_t runtime, setuptime;
} FELSIC_PRECONDITIONER;

typedef struct FELSIC_NAME(magma_, opts) {
  magma_operation_t operation;
  magma_location_t compute_location;
  FELSIC_SOLVER_PAR solver_par;
  FELSIC_PRECONDITIONER precond_par;
  magma_storage_t input_format;
  magma_trans_t trans;
  magma_int_t blocksize, alignment;
  magma_storage_t output_format;
  magma_location_t input_location, output_location;
  magma_scale_t scaling;
} FELSIC_NAME(magma_, opts);
/* NOLINTEND(modernize-use-using) */
