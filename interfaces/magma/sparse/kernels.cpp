#include "interfaces/magma/sparse/layout_kernels.hpp"
#include "sparse/host/host_rows.hpp"

namespace felsic::detail {

const LayoutKernels& layout_table(const Stream& stream) {
  return table_for<LayoutKernels>(stream, "felsic_magma_layout_kernels", [](LayoutKernels& table) {
    install_in_each_precision<LayoutsOver, HostRows>(table);
  });
}

}  // namespace felsic::detail
