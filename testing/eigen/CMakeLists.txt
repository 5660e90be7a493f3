felsic_add_test(eigen failure_test.cpp solve_test.cpp)
target_link_libraries(felsic_test_eigen PRIVATE Eigen3::Eigen)

add_test(NAME eigen_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh ${installed} ${PROJECT_SOURCE_DIR}/examples/eigen)

# Gives clang-tidy the example's flags.
add_library(felsic_eigen_example OBJECT EXCLUDE_FROM_ALL ../../examples/eigen/solve.cpp)
target_link_libraries(felsic_eigen_example PRIVATE felsic Eigen3::Eigen)
