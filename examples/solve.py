"""Solves a small system, and then another with the same factors."""

import felsic
import numpy as np

a = np.array([[4.0, 1.0, 0.0], [2.0, 5.0, 1.0], [0.0, 1.0, 3.0]])
solver = felsic.Solver(a, precision="mixed")

x, report = solver.solve([5, 8, 4])
print("x = {:g} {:g} {:g}, in {} steps".format(*x, report.iterations))

y, report = solver.solve([6, 7, 4], op="transpose")
print(f"with the transpose, the backward error is {report.backward_error}")
