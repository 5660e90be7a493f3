// The names by which the command, Python and PETSc spell the values of an option.
#pragma once

#include <string_view>
#include <vector>

#include "core/orderings.hpp"
#include "felsic/options.hpp"

namespace felsic::names {

template <class Choice>
struct Named {
  std::string_view name;
  Choice value;
};

template <class Choice>
using Table = std::vector<Named<Choice>>;

inline Table<Precision> precisions() {
  return {
      {"auto", Precision::automatic}, {"mixed", Precision::mixed}, {"double", Precision::double_precision}};
}

inline Table<Accuracy> accuracies() {
  return {{"backward", Accuracy::backward}, {"forward", Accuracy::forward}};
}

inline Table<Op> ops() {
  return {{"none", Op::none}, {"transpose", Op::transpose}, {"adjoint", Op::adjoint}};
}

inline Table<Uplo> triangles() { return {{"lower", Uplo::lower}, {"upper", Uplo::upper}}; }

inline Table<Method> methods() {
  Table<Method> table;
  for (const MethodInfo& method : felsic::methods()) table.push_back({method.name, method.value});
  return table;
}

inline Table<Ordering> orderings() {
  Table<Ordering> table;
  for (const detail::OrderingInfo& ordering : detail::all_orderings)
    table.push_back({ordering.name, ordering.value});
  return table;
}

inline std::string_view of(Activity activity) {
  switch (activity) {
    case Activity::analysis: return "analysis";
    case Activity::factorization: return "factorization";
    case Activity::refinement: break;
  }
  return "refinement";
}

/// `Preconditioner::own` is left out, because a caller chooses it by giving an operator and not by name.
inline Table<Preconditioner> preconditioners() {
  Table<Preconditioner> table;
  for (const PreconditionerInfo& preconditioner : felsic::preconditioners()) {
    if (preconditioner.value != Preconditioner::own)
      table.push_back({preconditioner.name, preconditioner.value});
  }
  return table;
}

}  // namespace felsic::names
