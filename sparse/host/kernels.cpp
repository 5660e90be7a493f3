#include "sparse/precond/kernels.hpp"
#include "sparse/host/host_rows.hpp"
#include "sparse/host/install.hpp"
#include "sparse/vectors.hpp"

namespace felsic::detail {

const SparseKernels& sparse_table(const Stream& stream) {
  if (const void* table = stream.backend().kernel_table("felsic_sparse_kernels")) {
    return *static_cast<const SparseKernels*>(table);
  }
  static const SparseKernels on_host = [] {
    SparseKernels table;
    host::install_sorting(table);
    host::install_products(table);
    install<StructureOver<HostRows>>(table);
    install_in_each_precision<FormatsOver, HostRows>(table);
    install_in_each_precision<VectorsOver, HostRows>(table);
    install_in_each_precision<BridgeOver, HostRows>(table);
    install_in_double<SparseJudgeOver, HostRows>(table);
    install_in_each_precision<PreconditioningOver, HostRows>(table);
    return table;
  }();
  return on_host;
}

}  // namespace felsic::detail
