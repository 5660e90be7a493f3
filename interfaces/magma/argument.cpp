#include "interfaces/magma/argument.hpp"

#include <initializer_list>

#include "interfaces/magma/failure.hpp"

namespace felsic::magma {
namespace {

template <class Ours, class Theirs>
Ours translated(Argument<Theirs> option,
                std::initializer_list<std::pair<std::type_identity_t<Theirs>, Ours>> meanings) {
  const auto* found = meanings.begin();
  while (found != meanings.end() && found->first != option.value) ++found;
  option.require(found != meanings.end());
  return found->second;
}

}  // namespace

void Label::refuse() const {
  throw Failure(-position,
                "argument " + std::to_string(position) + ", " + std::string(name) + ", is illegal");
}

Op op_of(Argument<magma_trans_t> trans) {
  return translated<Op>(
      trans, {{MagmaNoTrans, Op::none}, {MagmaTrans, Op::transpose}, {MagmaConjTrans, Op::adjoint}});
}

Uplo uplo_of(Argument<magma_uplo_t> uplo) {
  return translated<Uplo>(uplo, {{MagmaLower, Uplo::lower}, {MagmaUpper, Uplo::upper}});
}

Part region_of(Argument<magma_uplo_t> uplo) {
  return uplo.value == MagmaFull ? Part::whole : part_of(uplo_of(uplo));
}

Diag diag_of(Argument<magma_diag_t> diag) {
  return translated<Diag>(diag, {{MagmaNonUnit, Diag::non_unit}, {MagmaUnit, Diag::unit}});
}

Side side_of(Argument<magma_side_t> side) {
  return translated<Side>(side, {{MagmaLeft, Side::left}, {MagmaRight, Side::right}});
}

Direct direct_of(Argument<magma_direct_t> direct) {
  return translated<Direct>(direct, {{MagmaForward, Direct::forward}, {MagmaBackward, Direct::backward}});
}

StoreV storev_of(Argument<magma_storev_t> storev) {
  return translated<StoreV>(storev, {{MagmaColumnwise, StoreV::columnwise}, {MagmaRowwise, StoreV::rowwise}});
}

Norm norm_of(Argument<magma_norm_t> norm) {
  return translated<Norm>(norm, {{MagmaOneNorm, Norm::one},
                                 {MagmaInfNorm, Norm::infinity},
                                 {MagmaMaxNorm, Norm::max},
                                 {MagmaFrobeniusNorm, Norm::frobenius}});
}

}  // namespace felsic::magma
