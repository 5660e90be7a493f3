felsic_add_test(graphs capturing.cpp contexts_test.cpp magma_runtime_test.cpp refusal_test.cpp replay_test.cpp)
target_link_libraries(felsic_test_graphs PRIVATE felsic_magma CUDA::cudart_static ${CMAKE_DL_LIBS})
