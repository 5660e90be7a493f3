include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
include(${CMAKE_CURRENT_LIST_DIR}/FelsicTargets.cmake)
