// From a strategy to Felsic's own factors of a square sparse matrix.
#pragma once

#include <string>

#include "mixed/factorization/sparse.hpp"
#include "sparse/strategy/strategy.hpp"

namespace felsic::detail {

struct FactorSize {
  Index entries = 0;
  double flops = 0;
};

/// About what the factors by this method will hold and cost.
FactorSize predicted_size(const Strategy& strategy, Method method);
bool has_fronts(const Strategy& strategy);

/// A strategy, with its fronts laid out for one method on one device. The strategy must outlive this, and the
/// factors that it makes.
class FELSIC_EXPORT FactorPlan {
 public:
  /// `is_hermitian` is as for `front_kind`.
  FactorPlan(const Strategy& strategy, Method method, Device device, bool is_hermitian = true);

  /// About what `make` allocates on the device.
  template <class T>
  [[nodiscard]] double bytes(const WorkingPrecision& precision) const;
  /// Why the factors do not fit on the device; empty if they do.
  template <class T>
  [[nodiscard]] std::string shortage(const WorkingPrecision& precision) const;
  /// For the report, if the device is a GPU and some factors will not be on it. Otherwise it is empty.
  [[nodiscard]] std::string why_partly_on_host() const;

  /// It uses up the plan.
  template <class T>
  std::unique_ptr<Factorization<T>> make(Stream& stream, const WorkingPrecision& precision,
                                         const ScaledRows<T>& a);

 private:
  const Strategy* strategy_;
  Method method_;
  Device device_;
  /// For each assembly tree, in the order of the stages.
  std::vector<Plan> fronts_;
};

// What `FactorPlan` makes, besides fronts. The first two need their matrix and their stream on the host.

template <class T>
std::unique_ptr<Factorization<T>> make_banded(Stream& stream, NarrowBand band, Method method,
                                              const WorkingPrecision& precision, const ScaledRows<T>& a);
template <class T>
std::unique_ptr<Factorization<T>> make_simplicial(Stream& stream, const SimplicialOrder& order, Method method,
                                                  const WorkingPrecision& precision, const ScaledRows<T>& a);
/// For an order that makes A a triangle, on any device.
template <class T>
std::unique_ptr<Factorization<T>> make_level_scheduled(Stream& stream, const SimplicialOrder& order,
                                                       const WorkingPrecision& precision,
                                                       const ScaledRows<T>& a);

template <class T>
using MakeStage = std::function<std::unique_ptr<Factorization<T>>(const BlockStage&, const ScaledRows<T>&)>;

/// LU of each stage's matrix, which `make` is asked for in order.
template <class T>
std::unique_ptr<Factorization<T>> make_by_stages(Stream& stream, const BlockStages& stages,
                                                 const ScaledRows<T>& a, const MakeStage<T>& make);

}  // namespace felsic::detail
