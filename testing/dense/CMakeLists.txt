felsic_add_test(dense getrf_test.cpp getrs_test.cpp)
