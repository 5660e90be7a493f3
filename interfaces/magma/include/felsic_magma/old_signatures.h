/* Forms before MAGMA 2 that differ by more than the queue. Included once for each precision. */

/* Writes zeros. */
inline void FELSIC_NAME(magmablas_, laset)(felsic_magma::Given<magma_uplo_t>::Type uplo, magma_int_t m,
                                           magma_int_t n, FELSIC_T* dA, magma_int_t ldda) {
  FELSIC_NAME(magmablas_, laset)(uplo.value, m, n, FELSIC_T(), FELSIC_T(), dA, ldda, magmablasGetQueue());
}
inline FELSIC_R FELSIC_NAME(magmablas_, lange)(felsic_magma::Given<magma_norm_t>::Type norm, magma_int_t m,
                                               magma_int_t n, const FELSIC_T* dA, magma_int_t ldda,
                                               FELSIC_R* dwork) {
  return FELSIC_NAME(magmablas_, lange)(norm.value, m, n, dA, ldda, dwork, m, magmablasGetQueue());
}
inline FELSIC_R FELSIC_LANHE(magmablas_)(felsic_magma::Given<magma_norm_t>::Type norm,
                                         felsic_magma::Given<magma_uplo_t>::Type uplo, magma_int_t n,
                                         const FELSIC_T* dA, magma_int_t ldda, FELSIC_R* dwork) {
  return FELSIC_LANHE(magmablas_)(norm.value, uplo.value, n, dA, ldda, dwork, n, magmablasGetQueue());
}
inline magma_int_t FELSIC_NAME(magma_get_, getrf_nb)(magma_int_t m) {
  return FELSIC_NAME(magma_get_, getrf_nb)(m, m);
}
inline magma_int_t FELSIC_NAME(magma_get_, geqrf_nb)(magma_int_t m) {
  return FELSIC_NAME(magma_get_, geqrf_nb)(m, m);
}

#if FELSIC_IS_DOUBLE
inline void FELSIC_NARROW(magmablas_, lag2, _sparse)(magma_int_t m, magma_int_t n, const FELSIC_T* dA,
                                                     magma_int_t ldda, FELSIC_SINGLE* dSA, magma_int_t lddsa,
                                                     magma_int_t* info, magma_queue_t queue) {
  FELSIC_NARROW(magmablas_, lag2, )(m, n, dA, ldda, dSA, lddsa, queue, info);
}
inline void FELSIC_WIDEN(magmablas_, lag2, _sparse)(magma_int_t m, magma_int_t n, const FELSIC_SINGLE* dSA,
                                                    magma_int_t lddsa, FELSIC_T* dA, magma_int_t ldda,
                                                    magma_int_t* info, magma_queue_t queue) {
  FELSIC_WIDEN(magmablas_, lag2, )(m, n, dSA, lddsa, dA, ldda, queue, info);
}
#endif
