target_sources(felsic PRIVATE capture.cpp device.cpp gpus.cpp matrix.cpp methods.cpp modules.cpp orderings.cpp progress.cpp
                              report.cpp text.cpp host/blas_buffers.cpp host/host_backend.cpp host/host_memory.cpp host/parallel.cpp
                              host/fork_guard.cpp host/thread_pool.cpp)
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE cuda/captures.cpp cuda/cuda_backend.cpp cuda/cuda_stream.cpp cuda/early_start.cu
                                     cuda/current_gpu.cpp cuda/graph_memory.cpp cuda/memory_cache.cpp cuda/partitions.cpp
                                     cuda/uploader.cpp)
  add_dependencies(felsic felsic_cuda)
endif()
