#include "dense/bands.hpp"

#include "core/host/host_loops.hpp"
#include "dense/host/install.hpp"

namespace felsic::detail::host {

void install_auxiliary(DenseKernels& table) {
  install_in_each_precision<AuxiliaryOver, HostLoops>(table);
  install_in_single<RoundingOver, HostLoops>(table);
}

}  // namespace felsic::detail::host
