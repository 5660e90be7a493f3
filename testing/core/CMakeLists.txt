felsic_add_test(core copy_test.cpp device_test.cpp gpus_test.cpp matrix_test.cpp simulated_gpu_test.cpp support_test.cpp
                     thread_pool_test.cpp)
