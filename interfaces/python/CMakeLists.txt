find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings are not for nanobind's own sources, which are built in this folder.
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS "")
nanobind_add_module(felsic_python STABLE_ABI NB_SUPPRESS_WARNINGS native/lapack.cpp native/module.cpp native/reports.cpp
                    native/routines.cpp native/solvers.cpp)
target_compile_options(felsic_python PRIVATE -Wall -Wextra $<$<BOOL:${FELSIC_WERROR}>:-Werror>)
target_link_libraries(felsic_python PRIVATE felsic felsic_internal)
set_target_properties(felsic_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH $ORIGIN/lib
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# What a wheel holds. The prefix is a folder on Python's path.
set(only_asked COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS felsic_python LIBRARY DESTINATION felsic ${only_asked})
install(TARGETS felsic LIBRARY DESTINATION felsic/lib NAMELINK_SKIP ${only_asked})
install(TARGETS felsic_cli RUNTIME DESTINATION felsic/bin ${only_asked})
if(FELSIC_HAS_CUDA)
  if(SKBUILD)
    # NVIDIA's wheels of CUDA 13 and 12 come before the toolkit, so that PyTorch and CuPy get the cuBLAS that they expect.
    set_property(TARGET felsic_cuda PROPERTY INSTALL_RPATH $ORIGIN/../../nvidia/cu13/lib $ORIGIN/../../nvidia/cublas/lib)
  endif()
  install(TARGETS felsic_cuda LIBRARY DESTINATION felsic/lib ${only_asked})
endif()
if(TARGET felsic_matlab)
  add_dependencies(felsic_python felsic_matlab)
  install(TARGETS felsic_matlab LIBRARY DESTINATION felsic/lib ${only_asked})
endif()
install(DIRECTORY felsic DESTINATION . ${only_asked} PATTERN __pycache__ EXCLUDE)
install(FILES _felsic_command.py DESTINATION . ${only_asked})
