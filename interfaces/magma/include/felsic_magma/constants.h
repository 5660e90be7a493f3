/* MAGMA's options and return codes, with MAGMA's values. */
#pragma once

/* NOLINTBEGIN(modernize-use-using, performance-enum-size): C includes this too. */
/* clang-format off */
typedef enum { MagmaFalse = 0, MagmaTrue = 1 } magma_bool_t;
typedef enum { MagmaRowMajor = 101, MagmaColMajor = 102 } magma_order_t;
typedef enum {
  MagmaNoTrans = 111, MagmaTrans = 112, MagmaConjTrans = 113, Magma_ConjTrans = MagmaConjTrans
} magma_trans_t;
typedef enum { MagmaUpper = 121, MagmaLower = 122, MagmaFull = 123, MagmaHessenberg = 124 } magma_uplo_t;
typedef enum { MagmaNonUnit = 131, MagmaUnit = 132 } magma_diag_t;
typedef enum { MagmaLeft = 141, MagmaRight = 142, MagmaBothSides = 143 } magma_side_t;
typedef enum {
  MagmaOneNorm = 171, MagmaRealOneNorm = 172, MagmaTwoNorm = 173, MagmaFrobeniusNorm = 174,
  MagmaInfNorm = 175, MagmaRealInfNorm = 176, MagmaMaxNorm = 177, MagmaRealMaxNorm = 178
} magma_norm_t;
typedef enum { MagmaDistUniform = 201, MagmaDistSymmetric = 202, MagmaDistNormal = 203 } magma_dist_t;
typedef enum {
  MagmaHermGeev = 241, MagmaHermPoev = 242, MagmaNonsymPosv = 243, MagmaSymPosv = 244
} magma_sym_t;
typedef enum {
  MagmaNoPacking = 291, MagmaPackSubdiag = 292, MagmaPackSupdiag = 293, MagmaPackColumn = 294,
  MagmaPackRow = 295, MagmaPackLowerBand = 296, MagmaPackUpeprBand = 297, MagmaPackAll = 298
} magma_pack_t;
typedef enum {
  MagmaNoVec = 301, MagmaVec = 302, MagmaIVec = 303, MagmaAllVec = 304, MagmaSomeVec = 305,
  MagmaOverwriteVec = 306, MagmaBacktransVec = 307
} magma_vec_t;
typedef enum { MagmaRangeAll = 311, MagmaRangeV = 312, MagmaRangeI = 313 } magma_range_t;
typedef enum { MagmaQ = 322, MagmaP = 323 } magma_vect_t;
typedef enum { MagmaForward = 391, MagmaBackward = 392 } magma_direct_t;
typedef enum { MagmaColumnwise = 401, MagmaRowwise = 402 } magma_storev_t;
typedef enum { MagmaHybrid = 701, MagmaNative = 702 } magma_mode_t;
typedef enum { MagmaAscending = 751, MagmaDescending = 752 } magma_sort_t;
typedef enum {
  Magma_PREC_SS = 900, Magma_PREC_SST = 901, Magma_PREC_HS = 902, Magma_PREC_HST = 903, Magma_PREC_SH = 904,
  Magma_PREC_SHT = 905, Magma_PREC_XHS_H = 910, Magma_PREC_XHS_HTC = 911, Magma_PREC_XHS_161616 = 912,
  Magma_PREC_XHS_161616TC = 913, Magma_PREC_XHS_161632TC = 914, Magma_PREC_XSH_S = 915,
  Magma_PREC_XSH_STC = 916, Magma_PREC_XSH_163232TC = 917, Magma_PREC_XSH_323232TC = 918,
  Magma_REFINE_IRSTRS = 920, Magma_REFINE_IRDTRS = 921, Magma_REFINE_IRGMSTRS = 922,
  Magma_REFINE_IRGMDTRS = 923, Magma_REFINE_GMSTRS = 924, Magma_REFINE_GMDTRS = 925,
  Magma_REFINE_GMGMSTRS = 926, Magma_REFINE_GMGMDTRS = 927, Magma_PREC_HD = 930
} magma_refinement_t;
typedef enum {
  Magma_MP_BASE_SS = 950, Magma_MP_BASE_DD = 951, Magma_MP_BASE_XHS = 952, Magma_MP_BASE_XSH = 953,
  Magma_MP_BASE_XHD = 954, Magma_MP_BASE_XDH = 955, Magma_MP_ENABLE_DFLT_MATH = 960,
  Magma_MP_ENABLE_TC_MATH = 961, Magma_MP_SGEMM = 962, Magma_MP_HGEMM = 963,
  Magma_MP_GEMEX_I32_O32_C32 = 964, Magma_MP_GEMEX_I16_O32_C32 = 965, Magma_MP_GEMEX_I16_O16_C32 = 966,
  Magma_MP_GEMEX_I16_O16_C16 = 967, Magma_MP_TC_SGEMM = 968, Magma_MP_TC_HGEMM = 969,
  Magma_MP_TC_GEMEX_I32_O32_C32 = 970, Magma_MP_TC_GEMEX_I16_O32_C32 = 971,
  Magma_MP_TC_GEMEX_I16_O16_C32 = 972, Magma_MP_TC_GEMEX_I16_O16_C16 = 973
} magma_mp_type_t;

/* For magmasparse.h. */
typedef enum {
  Magma_CSR = 611, Magma_ELLPACKT = 612, Magma_ELL = 613, Magma_DENSE = 614, Magma_BCSR = 615,
  Magma_CSC = 616, Magma_HYB = 617, Magma_COO = 618, Magma_ELLRT = 619, Magma_SPMVFUNCTION = 620,
  Magma_SELLP = 621, Magma_ELLD = 622, Magma_CSRLIST = 623, Magma_CSRD = 624, Magma_CSRL = 627,
  Magma_CSRU = 628, Magma_CSRCOO = 629, Magma_CUCSR = 630, Magma_COOLIST = 631, Magma_CSR5 = 632
} magma_storage_t;
typedef enum {
  Magma_CG = 431, Magma_CGMERGE = 432, Magma_GMRES = 433, Magma_BICGSTAB = 434, Magma_BICGSTABMERGE = 435,
  Magma_BICGSTABMERGE2 = 436, Magma_JACOBI = 437, Magma_GS = 438, Magma_ITERREF = 439, Magma_BCSRLU = 440,
  Magma_PCG = 441, Magma_PGMRES = 442, Magma_PBICGSTAB = 443, Magma_PASTIX = 444, Magma_ILU = 445,
  Magma_ICC = 446, Magma_PARILU = 447, Magma_PARIC = 448, Magma_BAITER = 449, Magma_LOBPCG = 450,
  Magma_NONE = 451, Magma_FUNCTION = 452, Magma_IDR = 453, Magma_PIDR = 454, Magma_CGS = 455,
  Magma_PCGS = 456, Magma_CGSMERGE = 457, Magma_PCGSMERGE = 458, Magma_TFQMR = 459, Magma_PTFQMR = 460,
  Magma_TFQMRMERGE = 461, Magma_PTFQMRMERGE = 462, Magma_QMR = 463, Magma_PQMR = 464, Magma_QMRMERGE = 465,
  Magma_PQMRMERGE = 466, Magma_BOMBARD = 490, Magma_BOMBARDMERGE = 491, Magma_PCGMERGE = 492,
  Magma_BAITERO = 493, Magma_IDRMERGE = 494, Magma_PBICGSTABMERGE = 495, Magma_PARICT = 496,
  Magma_CUSTOMIC = 497, Magma_CUSTOMILU = 498, Magma_PIDRMERGE = 499, Magma_BICG = 500,
  Magma_BICGMERGE = 501, Magma_PBICG = 502, Magma_PBICGMERGE = 503, Magma_LSQR = 504, Magma_PARILUT = 505,
  Magma_ISAI = 506, Magma_CUSOLVE = 507, Magma_VBJACOBI = 508, Magma_PARDISO = 509,
  Magma_SYNCFREESOLVE = 510, Magma_ILUT = 511,
  /* Felsic's own: algebraic multigrid, as a preconditioner. */
  Magma_AMG = 480
} magma_solver_type;
typedef enum { Magma_CGSO = 561, Magma_FUSED_CGSO = 562, Magma_MGSO = 563 } magma_ortho_t;
typedef enum { Magma_CPU = 571, Magma_DEV = 572 } magma_location_t;
typedef enum { Magma_GENERAL = 581, Magma_SYMMETRIC = 582 } magma_symmetry_t;
typedef enum {
  Magma_ORDERED = 591, Magma_DIAGFIRST = 592, Magma_UNITY = 593, Magma_VALUE = 594
} magma_diagorder_t;
typedef enum {
  Magma_DCOMPLEX = 501, Magma_FCOMPLEX = 502, Magma_DOUBLE = 503, Magma_FLOAT = 504
} magma_precision;
typedef enum {
  Magma_NOSCALE = 511, Magma_UNITROW = 512, Magma_UNITDIAG = 513, Magma_UNITCOL = 514,
  Magma_UNITROWCOL = 515, Magma_UNITDIAGCOL = 516
} magma_scale_t;
typedef enum {
  Magma_SOLVE = 801, Magma_SETUPSOLVE = 802, Magma_APPLYSOLVE = 803, Magma_DESTROYSOLVE = 804,
  Magma_INFOSOLVE = 805, Magma_GENERATEPREC = 806, Magma_PRECONDLEFT = 807, Magma_PRECONDRIGHT = 808,
  Magma_TRANSPOSE = 809, Magma_SPMV = 810
} magma_operation_t;
/* clang-format on */

typedef magma_uplo_t magma_type_t;
/* NOLINTEND(modernize-use-using, performance-enum-size) */
#define MagmaUpperLower MagmaFull

/* An `info` of -i, for i below 100, says that argument i is illegal. */
#define MAGMA_SUCCESS 0
#define MAGMA_ERR (-100)
#define MAGMA_ERR_NOT_INITIALIZED (-101)
#define MAGMA_ERR_REINITIALIZED (-102)
#define MAGMA_ERR_NOT_SUPPORTED (-103)
#define MAGMA_ERR_ILLEGAL_VALUE (-104)
#define MAGMA_ERR_NOT_FOUND (-105)
#define MAGMA_ERR_ALLOCATION (-106)
#define MAGMA_ERR_INTERNAL_LIMIT (-107)
#define MAGMA_ERR_UNALLOCATED (-108)
#define MAGMA_ERR_FILESYSTEM (-109)
#define MAGMA_ERR_UNEXPECTED (-110)
#define MAGMA_ERR_SEQUENCE_FLUSHED (-111)
#define MAGMA_ERR_HOST_ALLOC (-112)
#define MAGMA_ERR_DEVICE_ALLOC (-113)
#define MAGMA_ERR_CUDASTREAM (-114)
#define MAGMA_ERR_INVALID_PTR (-115)
#define MAGMA_ERR_UNKNOWN (-116)
#define MAGMA_ERR_NOT_IMPLEMENTED (-117)
#define MAGMA_ERR_NAN (-118)
#define MAGMA_SLOW_CONVERGENCE (-201)
#define MAGMA_DIVERGENCE (-202)
#define MAGMA_NONSPD (-203)
#define MAGMA_ERR_BADPRECOND (-204)
#define MAGMA_NOTCONVERGED (-205)
#define MAGMA_ERR_CUSPARSE (-3000)
#define MAGMA_ERR_CUSPARSE_NOT_INITIALIZED (-3001)
#define MAGMA_ERR_CUSPARSE_ALLOC_FAILED (-3002)
#define MAGMA_ERR_CUSPARSE_INVALID_VALUE (-3003)
#define MAGMA_ERR_CUSPARSE_ARCH_MISMATCH (-3004)
#define MAGMA_ERR_CUSPARSE_MAPPING_ERROR (-3005)
#define MAGMA_ERR_CUSPARSE_EXECUTION_FAILED (-3006)
#define MAGMA_ERR_CUSPARSE_INTERNAL_ERROR (-3007)
#define MAGMA_ERR_CUSPARSE_MATRIX_TYPE_NOT_SUPPORTED (-3008)
#define MAGMA_ERR_CUSPARSE_ZERO_PIVOT (-3009)

#define MagmaMaxGPUs 8
#define MagmaMaxAccelerators 8
#define MagmaMaxSubs 16
#define MagmaBigTileSize 1000000

/* The options as LAPACK takes them. */
#define MagmaRowMajorStr "RowMajor"
#define MagmaColMajorStr "ColMajor"
#define MagmaNoTransStr "NoTrans"
#define MagmaTransStr "Trans"
#define MagmaConjTransStr "ConjTrans"
#define MagmaUpperStr "Upper"
#define MagmaLowerStr "Lower"
#define MagmaFullStr "Full"
#define MagmaNonUnitStr "NonUnit"
#define MagmaUnitStr "Unit"
#define MagmaLeftStr "Left"
#define MagmaRightStr "Right"
#define MagmaForwardStr "Forward"
#define MagmaBackwardStr "Backward"
#define MagmaColumnwiseStr "Columnwise"
#define MagmaRowwiseStr "Rowwise"
#define MagmaNoVecStr "NoVec"
#define Magma_ConjTransStr "ConjTrans"
#define MagmaUpperLowerStr "Full"
#define MagmaBothSidesStr "Both"
#define MagmaOneNormStr "1"
#define MagmaTwoNormStr "2"
#define MagmaFrobeniusNormStr "Frobenius"
#define MagmaInfNormStr "Infinity"
#define MagmaMaxNormStr "Max"
#define MagmaVecStr "Vectors"
#define MagmaIVecStr "I"
#define MagmaAllVecStr "All"
#define MagmaSomeVecStr "Some"
#define MagmaOverwriteVecStr "Overwrite"
