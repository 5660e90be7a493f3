#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/host/host_teams.hpp"
#include "sparse/multifrontal/host/install.hpp"

namespace felsic::detail {

const DirectKernels& direct_table(const Stream& stream) {
  return table_for<DirectKernels>(stream, "felsic_direct_kernels", [](DirectKernels& table) {
    host::install_entries(table);
    install_in_each_precision<FrontAssemblyOver, HostTeams>(table);
    host::install_narrow_factoring(table);
    host::install_strip_solving(table);
  });
}

}  // namespace felsic::detail
