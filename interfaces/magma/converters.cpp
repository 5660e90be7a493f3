#include "felsic_magma/converters.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace {

struct Word {
  int option;
  const char* text;
};

/// LAPACK's word for an option, of which it reads the first letter. Each kind's values are in one decade.
constexpr auto words = std::to_array<Word>({{MagmaFalse, "No"},
                                            {MagmaTrue, "Yes"},
                                            {MagmaRowMajor, "Row"},
                                            {MagmaColMajor, "Column"},
                                            {MagmaNoTrans, "No transpose"},
                                            {MagmaTrans, "Transpose"},
                                            {MagmaConjTrans, "Conjugate transpose"},
                                            {MagmaUpper, "Upper"},
                                            {MagmaLower, "Lower"},
                                            {MagmaFull, "General"},
                                            {MagmaHessenberg, "Hessenberg"},
                                            {MagmaNonUnit, "Non-unit"},
                                            {MagmaUnit, "Unit"},
                                            {MagmaLeft, "Left"},
                                            {MagmaRight, "Right"},
                                            {MagmaBothSides, "Both"},
                                            {MagmaOneNorm, "1 norm"},
                                            {MagmaTwoNorm, "2 norm"},
                                            {MagmaFrobeniusNorm, "Frobenius norm"},
                                            {MagmaInfNorm, "Infinity norm"},
                                            {MagmaMaxNorm, "Maximum norm"},
                                            {MagmaDistUniform, "Uniform"},
                                            {MagmaDistSymmetric, "Symmetric"},
                                            {MagmaDistNormal, "Normal"},
                                            {MagmaHermGeev, "Hermitian"},
                                            {MagmaHermPoev, "Positive"},
                                            {MagmaNonsymPosv, "Nonsymmetric"},
                                            {MagmaSymPosv, "Symmetric"},
                                            {MagmaNoPacking, "No packing"},
                                            {MagmaPackSubdiag, "U"},
                                            {MagmaPackSupdiag, "L"},
                                            {MagmaPackColumn, "C"},
                                            {MagmaPackRow, "R"},
                                            {MagmaPackLowerBand, "B"},
                                            {MagmaPackUpeprBand, "Q"},
                                            {MagmaPackAll, "Z"},
                                            {MagmaNoVec, "No vectors"},
                                            {MagmaVec, "Vectors"},
                                            {MagmaIVec, "Identity"},
                                            {MagmaAllVec, "All"},
                                            {MagmaSomeVec, "Some"},
                                            {MagmaOverwriteVec, "Overwrite"},
                                            {MagmaBacktransVec, "Back-transform"},
                                            {MagmaRangeAll, "All"},
                                            {MagmaRangeV, "Value"},
                                            {MagmaRangeI, "Index"},
                                            {MagmaQ, "Q"},
                                            {MagmaP, "P"},
                                            {MagmaForward, "Forward"},
                                            {MagmaBackward, "Backward"},
                                            {MagmaColumnwise, "Columnwise"},
                                            {MagmaRowwise, "Rowwise"}});
static_assert(std::ranges::is_sorted(words, {}, &Word::option));

/// Among the options of the kind whose first is `first`; or `otherwise`.
int option_for(char letter, int first, int otherwise = 0) {
  const int upper = std::toupper(static_cast<unsigned char>(letter));
  for (const auto* word = std::ranges::find(words, first, &Word::option);
       word != words.end() && word->option / 10 == first / 10; ++word) {
    // MAGMA 1's options were letters, so programs keep them in a char.
    const bool narrowed =
        first >= MagmaNoTrans && first < MagmaDistUniform && letter == static_cast<char>(word->option);
    if (*word->text == upper || narrowed) return word->option;
  }
  return otherwise;
}

}  // namespace

const char* lapack_const_str(int option) {
  const auto* word = std::ranges::find(words, option, &Word::option);
  return word != words.end() ? word->text : "";
}
char lapacke_const(int option) { return *lapack_const_str(option); }

#define FELSIC_DEFINE_CONVERTERS(name, Type)                                          \
  const char* lapack_##name##_const(Type option) { return lapack_const_str(option); } \
  char lapacke_##name##_const(Type option) { return lapacke_const(option); }
FELSIC_MAGMA_OPTIONS(FELSIC_DEFINE_CONVERTERS)

#define FELSIC_FROM_LETTER(name, first)                             \
  decltype(first) magma_##name##_const(char letter) {               \
    return static_cast<decltype(first)>(option_for(letter, first)); \
  }
FELSIC_FROM_LETTER(bool, MagmaFalse)
FELSIC_FROM_LETTER(order, MagmaRowMajor)
FELSIC_FROM_LETTER(trans, MagmaNoTrans)
FELSIC_FROM_LETTER(diag, MagmaNonUnit)
FELSIC_FROM_LETTER(side, MagmaLeft)
FELSIC_FROM_LETTER(dist, MagmaDistUniform)
FELSIC_FROM_LETTER(sym, MagmaHermGeev)
FELSIC_FROM_LETTER(pack, MagmaNoPacking)
FELSIC_FROM_LETTER(vec, MagmaNoVec)
FELSIC_FROM_LETTER(range, MagmaRangeAll)
FELSIC_FROM_LETTER(vect, MagmaQ)
FELSIC_FROM_LETTER(direct, MagmaForward)
FELSIC_FROM_LETTER(storev, MagmaColumnwise)

magma_uplo_t magma_uplo_const(char letter) {
  const int option = option_for(letter, MagmaUpper, MagmaFull);
  return option == MagmaHessenberg ? MagmaFull : static_cast<magma_uplo_t>(option);
}

magma_norm_t magma_norm_const(char letter) {
  if (letter == 'O' || letter == 'o') return MagmaOneNorm;
  if (letter == 'E' || letter == 'e') return MagmaFrobeniusNorm;
  return static_cast<magma_norm_t>(option_for(letter, MagmaOneNorm));
}
