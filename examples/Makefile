# Against an installed Felsic: PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make -f examples/Makefile
VPATH := $(dir $(MAKEFILE_LIST))
FC = gfortran
felsic := $(shell pkg-config --cflags --libs felsic)
magma := $(shell pkg-config --cflags --libs felsic-magma)

all: solve_cpp solve_c solve_fortran magma_dense magma_sparse magma_module

solve_cpp: solve.cpp
	$(CXX) -std=c++20 $< -o $@ $(felsic)
solve_c: solve.c
	$(CC) $< -o $@ $(felsic)
solve_fortran: solve.f90
	$(FC) $< -o $@ $(felsic)
magma_dense: magma_dense.c
	$(CC) $< -o $@ $(magma)
magma_sparse: magma_sparse.cpp
	$(CXX) $< -o $@ $(magma)
magma_module: magma_module.F90
	$(FC) $< -o $@ $(magma)
