#include "sparse/direct/assembly.hpp"
#include "sparse/direct/entries.hpp"
#include "sparse/direct/host/host_teams.hpp"
#include "sparse/direct/host/install.hpp"

namespace felsic::detail {

const DirectKernels& direct_table(const Stream& stream) {
  if (const void* table = stream.backend().kernel_table("felsic_direct_kernels"))
    return *static_cast<const DirectKernels*>(table);
  static const DirectKernels on_host = [] {
    DirectKernels table;
    install_in_double<EntriesOver, HostRows>(table);
    install_in_each_precision<FrontAssemblyOver, HostTeams>(table);
    host::install_narrow_factoring(table);
    host::install_narrow_solving(table);
    return table;
  }();
  return on_host;
}

}  // namespace felsic::detail
