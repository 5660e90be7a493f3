# Against an installed Felsic: cmake -S examples/eigen -B FOLDER -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(FelsicEigenExample LANGUAGES CXX)
find_package(Felsic REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_executable(solve solve.cpp)
target_link_libraries(solve PRIVATE Felsic::felsic Eigen3::Eigen)
