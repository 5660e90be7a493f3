target_sources(felsic PRIVATE
  formats/assembly.cpp formats/formats.cpp formats/working_matrix.cpp
  host/kernels.cpp host/products.cpp host/sorting.cpp
  krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/idr.cpp krylov/minres.cpp
  precond/factory.cpp precond/amg/coarsening.cpp precond/amg/multigrid.cpp precond/amg/rigid_body_modes.cpp
  precond/amg/coarsest.cpp precond/amg/host/kernels.cpp

  indefinite/delayed_ldlt.cpp indefinite/threshold_pivoting.cpp

  ordering/block_triangular.cpp ordering/flop_guess.cpp ordering/graph.cpp ordering/ordering.cpp ordering/pairs.cpp
  ordering/matching/cycles.cpp ordering/matching/matching.cpp ordering/matching/paths.cpp ordering/matching/saddle.cpp
  ordering/matching/quasi_definite.cpp
  ordering/dissection/blocks.cpp ordering/dissection/coarsening.cpp ordering/dissection/compression.cpp
  ordering/dissection/dissection.cpp ordering/dissection/improvement.cpp ordering/dissection/parts.cpp
  ordering/dissection/locality.cpp ordering/dissection/separator.cpp
  symbolic/assembly_tree.cpp symbolic/column_counts.cpp symbolic/elimination.cpp symbolic/leaf_merging.cpp
  symbolic/row_lists.cpp
  multifrontal/layout.cpp multifrontal/multifrontal.cpp multifrontal/schedule.cpp multifrontal/tree_sweeps.cpp
  multifrontal/host/factoring.cpp multifrontal/host/kernels.cpp multifrontal/host/solving.cpp
  multifrontal/host/entries.cpp multifrontal/host/subtrees.cpp multifrontal/host/sweeps.cpp
  simplicial/band_lu.cpp simplicial/cholesky.cpp simplicial/lu.cpp simplicial/unrefined.cpp
  strategy/blocks.cpp strategy/strategy.cpp
  rank/dense_rows.cpp rank/null_space.cpp rank/split_factors.cpp rank/tall_lu.cpp rank/weighted_factors.cpp
  suitesparse/orderings.cpp)

# These pass vector types only to functions that are inlined. All but the residual gain from fused multiply-adds,
# which would break its error-free transformations.
set_source_files_properties(multifrontal/host/entries.cpp TARGET_DIRECTORY felsic PROPERTIES COMPILE_OPTIONS -Wno-psabi)
set_source_files_properties(multifrontal/host/factoring.cpp multifrontal/host/sweeps.cpp TARGET_DIRECTORY felsic
                            PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-Wno-psabi")

if(FELSIC_GPL)
  target_sources(felsic PRIVATE
    suitesparse/cholmod.cpp suitesparse/column_order.cpp suitesparse/spqr.cpp suitesparse/spqr_trapezoid.cpp
    suitesparse/umfpack.cpp)
  felsic_link_suitesparse(felsic amd camd umfpack spqr cholmod)
else()
  target_sources(felsic PRIVATE suitesparse/klu.cpp)
  felsic_link_suitesparse(felsic amd camd klu)
endif()

if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE
    cuda/kernels.cu cuda/products.cu cuda/sorting.cu precond/amg/cuda/kernels.cu
    multifrontal/cuda/factoring.cu multifrontal/cuda/kernels.cu multifrontal/cuda/solving.cu)
endif()
