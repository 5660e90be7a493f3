felsic_add_test(matrices generators_test.cpp)
