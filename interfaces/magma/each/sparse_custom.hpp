template <>
struct CustomProduct<FELSIC_MATRIX> {
  static constexpr const char* name =
      FELSIC_PICK("magma_scustomspmv", "magma_dcustomspmv", "magma_ccustomspmv", "magma_zcustomspmv");
  static auto function() { return &NAME(customspmv); }
};
