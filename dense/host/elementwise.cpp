#include "dense/elementwise.hpp"

#include "core/host/host_loops.hpp"
#include "dense/host/install.hpp"
#include "dense/refining.hpp"
#include "dense/splitting.hpp"

namespace felsic::detail::host {

void install_elementwise(DenseKernels& table) {
  install_in_each_precision<ElementwiseOver, HostLoops>(table);
  install_in_each_precision<ConversionOver, HostLoops>(table);
  install_in_single<SplittingOver, HostLoops>(table);
  install_in_double<RefiningOver, HostLoops>(table);
}

}  // namespace felsic::detail::host
