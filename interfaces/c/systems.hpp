#pragma once

#include <memory>

#include "interfaces/c/arguments.hpp"

namespace felsic::c {

/// A solver with its scalar and its kind of matrix left out. The caller checks that the arguments suit it.
class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  virtual void factor(const Arrays& a) = 0;
  virtual Report solve(Op op, const Arrays& b, const Arrays& x) = 0;
};

/// For matrices like `a`. It has no factors yet.
std::unique_ptr<System> make_system(const Arrays& a, const felsic_options& options);

}  // namespace felsic::c
