#include "mixed/factorization/planned.hpp"

#include "core/require.hpp"

namespace felsic::detail {
namespace {

/// Calls `visit` with the strategy's band, order or tree, or with that of each stage.
template <class Visit>
void for_each_part(const Strategy& strategy, const Visit& visit) {
  std::visit(
      [&]<class Whole>(const Whole& whole) {
        if constexpr (std::same_as<Whole, BlockStages>) {
          for (const BlockStage& stage : whole.stages) std::visit(visit, stage.strategy);
        } else {
          visit(whole);
        }
      },
      strategy);
}

FactorSize size_of(const NarrowBand& band, bool is_symmetric) {
  const auto order = static_cast<double>(band.order);
  if (is_symmetric)
    return {Index{band.order} * (band.lower + 1), order * (band.lower + 1) * (band.lower + 1)};
  return {band.entries_of_lu(), 2 * order * (band.lower + 1) * (band.upper + 1)};
}

FactorSize size_of(const SimplicialOrder& order, bool is_symmetric) {
  const int triangles = is_symmetric ? 1 : 2;
  return {triangles * order.entries + order.couplings, triangles * order.flops};
}

FactorSize size_of(const AssemblyTree& tree, bool is_symmetric) {
  const int triangles = is_symmetric ? 1 : 2;
  return {triangles * tree.entries, triangles * tree.flops};
}

Index order_of(const NarrowBand& band) { return band.order; }
Index order_of(const SimplicialOrder& order) { return std::ssize(order.row_order); }

/// Whether a GPU can work with these factors itself.
bool suits_gpu(const NarrowBand& /*band*/) { return false; }
bool suits_gpu(const SimplicialOrder& order) { return order.is_shallow_triangle; }

bool is_symmetric(Method method) { return stores_one_triangle(front_kind(method)); }

}  // namespace

FactorSize predicted_size(const Strategy& strategy, Method method) {
  FactorSize total;
  for_each_part(strategy, [&](const auto& part) {
    const FactorSize size = size_of(part, is_symmetric(method));
    total.entries += size.entries;
    total.flops += size.flops;
  });
  return total;
}

bool has_fronts(const Strategy& strategy) {
  return std::holds_alternative<AssemblyTree>(strategy) || std::holds_alternative<BlockStages>(strategy);
}

FactorPlan::FactorPlan(const Strategy& strategy, Method method, Device device, bool is_hermitian)
    : strategy_(&strategy), method_(method), device_(device) {
  for_each_part(strategy, [&]<class Part>(const Part& part) {
    if constexpr (std::same_as<Part, AssemblyTree>)
      fronts_.emplace_back(part, front_kind(method, is_hermitian), device.backend().tuning, !device.is_gpu());
  });
}

template <class T>
double FactorPlan::bytes(const WorkingPrecision& precision) const {
  // The orders, the offsets and the vectors that go with factors which have no fronts.
  constexpr Index bytes_per_row = 32 + 3 * sizeof(T);
  const Index element =
      with_scalar<T>(precision.stored, []<class Low>(std::type_identity<Low>) { return sizeof(Low); });
  double total = 0;
  auto plan = fronts_.begin();
  for_each_part(*strategy_, [&]<class Part>(const Part& part) {
    if constexpr (std::same_as<Part, AssemblyTree>) {
      total += multifrontal_bytes<T>(part, *plan++, precision, device_.backend().tuning);
    } else if (!device_.is_gpu() || suits_gpu(part)) {
      // A GPU holds a triangle twice: as a matrix, and as its factors.
      const Index per_entry = (device_.is_gpu() ? 2 : 1) * (element + Index{sizeof(int)});
      total += static_cast<double>(size_of(part, is_symmetric(method_)).entries * per_entry +
                                   order_of(part) * bytes_per_row);
    }
  });
  if (const auto* all = std::get_if<BlockStages>(strategy_)) {
    // Each stage has a copy of its entries, with their indices and their sources.
    Index entries = 2 * Index{all->couplings.entries()};
    for (const BlockStage& stage : all->stages) entries += stage.matrix.entries();
    total +=
        static_cast<double>(entries * (sizeof(T) + 2 * sizeof(int)) + all->row_order.size() * bytes_per_row);
  }
  return total;
}

template <class T>
std::string FactorPlan::shortage(const WorkingPrecision& precision) const {
  // Asking for the free memory takes longer than a factorization of this many bytes.
  constexpr double modest_bytes = 1 << 20;
  const double needed = bytes<T>(precision);
  if (needed <= modest_bytes) return "";
  device_.backend().clear_cache();
  const double available = device_.backend().make_room_for(needed);
  if (needed <= available) return "";
  return text("the factors in {} precision need {}, and the {} has {} free", name(precision.stored),
              format_bytes(needed), device_.name(), format_bytes(available));
}

std::string FactorPlan::why_partly_on_host() const {
  Index rows = 0;
  for_each_part(*strategy_, [&]<class Part>(const Part& part) {
    if constexpr (!std::same_as<Part, AssemblyTree>) rows += suits_gpu(part) ? 0 : order_of(part);
  });
  if (rows == 0 || !device_.is_gpu()) return "";
  return text("the factors of {} row{} are on the CPU, since their structure suits no fronts", rows,
              rows == 1 ? "" : "s");
}

template <class T>
std::unique_ptr<Factorization<T>> FactorPlan::make(Stream& stream, const WorkingPrecision& precision,
                                                   const ScaledRows<T>& a) {
  using Made = std::unique_ptr<Factorization<T>>;
  auto plan = fronts_.begin();
  const auto make_part = [&]<class Part>(const Part& part, const ScaledRows<T>& matrix) -> Made {
    if constexpr (std::same_as<Part, AssemblyTree>) {
      return make_multifrontal<T>(stream, part, std::move(*plan++), precision, matrix);
    } else if constexpr (std::same_as<Part, NarrowBand>) {
      return make_on_host<T>(stream, matrix, [&](Stream& host, const ScaledRows<T>& copy) {
        return make_banded<T>(host, part, method_, precision, copy);
      });
    } else {
      if (device_.is_gpu() && suits_gpu(part))
        return make_level_scheduled<T>(stream, part, precision, matrix);
      return make_on_host<T>(stream, matrix, [&](Stream& host, const ScaledRows<T>& copy) {
        return make_simplicial<T>(host, part, method_, precision, copy);
      });
    }
  };
  const auto make_stage = [&](const BlockStage& stage, const ScaledRows<T>& matrix) {
    return std::visit([&](const auto& part) { return make_part(part, matrix); }, stage.strategy);
  };
  return std::visit(
      [&]<class Whole>(const Whole& whole) {
        if constexpr (std::same_as<Whole, BlockStages>)
          return make_by_stages<T>(stream, whole, a, make_stage);
        else
          return make_part(whole, a);
      },
      *strategy_);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                                   \
  template double FactorPlan::bytes<T>(const WorkingPrecision&) const;                          \
  template std::string FactorPlan::shortage<T>(const WorkingPrecision&) const;                  \
  template std::unique_ptr<Factorization<T>> FactorPlan::make(Stream&, const WorkingPrecision&, \
                                                              const ScaledRows<T>&);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
