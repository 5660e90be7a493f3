target_sources(felsic PRIVATE
  formats/assembly.cpp formats/formats.cpp formats/working_matrix.cpp
  host/kernels.cpp host/products.cpp host/sorting.cpp
  krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/idr.cpp krylov/minres.cpp
  precond/factory.cpp

  ordering/graph.cpp ordering/matching.cpp ordering/matching_cycles.cpp ordering/matching_paths.cpp ordering/matching_saddle.cpp ordering/ordering.cpp
  ordering/dissection/blocks.cpp ordering/dissection/coarsening.cpp ordering/dissection/compression.cpp
  ordering/dissection/dissection.cpp ordering/dissection/improvement.cpp ordering/dissection/parts.cpp
  ordering/dissection/separator.cpp
  symbolic/assembly_tree.cpp symbolic/column_counts.cpp symbolic/elimination.cpp symbolic/leaf_merging.cpp
  symbolic/row_lists.cpp
  multifrontal/multifrontal.cpp multifrontal/schedule.cpp
  multifrontal/host/factoring.cpp multifrontal/host/kernels.cpp multifrontal/host/solving.cpp
  rank/dense_rows.cpp rank/split_factors.cpp
  ordering/block_triangular.cpp strategy/blocks.cpp strategy/strategy.cpp
  simplicial/band_lu.cpp simplicial/cholesky.cpp simplicial/lu.cpp
  rank/null_space.cpp rank/tall_lu.cpp rank/weighted_factors.cpp
  suitesparse/orderings.cpp)

if(FELSIC_GPL)
  target_sources(felsic PRIVATE
    suitesparse/column_order.cpp
    suitesparse/cholmod.cpp suitesparse/spqr.cpp suitesparse/spqr_trapezoid.cpp suitesparse/umfpack.cpp)
  felsic_link_suitesparse(felsic amd camd umfpack spqr cholmod)
else()
  target_sources(felsic PRIVATE suitesparse/klu.cpp)
  felsic_link_suitesparse(felsic amd camd klu)
endif()

if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE
    cuda/kernels.cu cuda/products.cu cuda/sorting.cu
    multifrontal/cuda/factoring.cu multifrontal/cuda/kernels.cu multifrontal/cuda/solving.cu)
endif()
