// The record that the outer loop keeps of an automatic preconditioner. succession.hpp has its rules.
#pragma once

#include <string>
#include <vector>

#include "mixed/krylov/succession.hpp"

namespace felsic::detail {

/// What a solve changes holds for the later ones only if it succeeds, since a system that nothing solves says
/// nothing against the first choice.
class PreconditionerSearch {
 public:
  explicit PreconditionerSearch(Preconditioner first) : kept_{first}, present_(kept_) {}

  /// Begins a solve, with the preconditioner that was last kept.
  void start();
  /// Keeps the present preconditioner for later solves.
  void keep() { kept_ = present_; }

  /// Begins a period of review from this residual.
  void begin_period(Index iteration, double residual) { period_ = {iteration, residual, residual}; }
  /// Takes the true residual at the end of a cycle in place of that cycle's estimates.
  void correct(double residual) { period_.lowest = residual; }
  /// Takes an iteration's estimate, and returns whether the method has stalled.
  bool record(Method method, Index iteration, Index iteration_limit, double estimate, double goal);
  /// Goes on to the next preconditioner after a stall, or after a `failure` of the method. That may be the
  /// same one, if the others were worse. Returns false if none is left.
  bool move_on(Method method, Index iteration, std::optional<Ending> failure, bool with_multigrid);

  [[nodiscard]] Preconditioner present() const { return present_.kind; }
  /// The changes that led to it; empty if there were none.
  [[nodiscard]] const std::string& remedy() const { return present_.remedy; }

 private:
  struct Choice {
    Preconditioner kind;
    std::string remedy{};
  };
  struct Period {
    Index first_iteration = 0;
    double first_residual = 0;
    double lowest = 0;
  };

  Choice kept_;
  Choice present_;
  std::vector<krylov::TriedPreconditioner> tried_;
  Period period_;
  double last_gain_ = 0;
};

}  // namespace felsic::detail
