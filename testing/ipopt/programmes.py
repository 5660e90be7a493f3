"""Nonlinear programmes for Ipopt, each a function of its size. The nonconvex ones have one minimum near their start."""

from collections.abc import Callable
from math import sin

import pyomo.environ as pe


def model_of(size: int, start: float, **arguments: object) -> pe.ConcreteModel:
    model = pe.ConcreteModel()
    model.x = pe.Var(range(size), initialize=start, **arguments)
    model.constraints = pe.ConstraintList()
    return model


def minimizing(model: pe.ConcreteModel, objective: object) -> pe.ConcreteModel:
    model.objective = pe.Objective(expr=objective)
    return model


def valley(size: int) -> pe.ConcreteModel:
    """Rosenbrock's chained function, which is nonconvex and has no constraints."""
    model = model_of(min(size, 100), -0.5)
    x = model.x
    return minimizing(
        model,
        sum(
            100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2
            for i in range(len(x) - 1)
        ),
    )


def wells(size: int) -> pe.ConcreteModel:
    """Tilted double wells, begun on their ridges, where the Hessian is negative."""
    model = model_of(size, 0.1)
    x = model.x
    for i in range(0, size - 1, 2):
        model.constraints.add(x[i] - x[i + 1] == 0.1)
    return minimizing(model, sum((v**2 - 1) ** 2 - 0.3 * v for v in x.values()))


def sphere(size: int) -> pe.ConcreteModel:
    """An indefinite quadratic on the unit sphere, whose constraint is a dense row."""
    model = model_of(size, size**-0.5)
    x = model.x
    model.constraints.add(sum(v**2 for v in x.values()) == 1)
    return minimizing(
        model, sum((2 * i / size - 1) * x[i] ** 2 - x[i] / size**0.5 for i in x)
    )


def chain(size: int) -> pe.ConcreteModel:
    """A hanging chain of rigid links."""
    links = min(size, 200)
    model = model_of(links + 1, 0)
    model.y = pe.Var(range(links + 1))
    x, y = model.x, model.y
    for i in x:
        x[i].value, y[i].value = i / links, -2 * i / links * (1 - i / links)
    for end in (0, links):
        x[end].fix()
        y[end].fix()
    for i in range(links):
        model.constraints.add(
            links**2 * ((x[i + 1] - x[i]) ** 2 + (y[i + 1] - y[i]) ** 2) == 2
        )
    return minimizing(model, sum(y.values()))


def oscillator(size: int) -> pe.ConcreteModel:
    """Van der Pol's oscillator, steered to rest by a bounded force."""
    steps = size // 3
    h = 5 / steps
    model = model_of(steps + 1, 1)
    model.v = pe.Var(range(steps + 1), initialize=0)
    model.u = pe.Var(range(steps), bounds=(-0.75, 0.75), initialize=0)
    x, v, u = model.x, model.v, model.u
    x[0].fix()
    v[0].fix()
    for i in u:
        model.constraints.add(x[i + 1] == x[i] + h * v[i])
        model.constraints.add(
            v[i + 1] == v[i] + h * ((1 - x[i] ** 2) * v[i] - x[i] + u[i])
        )
    return minimizing(model, h * sum(x[i] ** 2 + v[i] ** 2 + u[i] ** 2 for i in u))


def heating(size: int) -> pe.ConcreteModel:
    """Control of a semilinear elliptic equation on a square, with bounds on the state."""
    side = round((size / 2) ** 0.5)
    model = model_of(side**2, 0, bounds=(None, 0.4))
    model.u = pe.Var(range(side**2), bounds=(-20, 20), initialize=0)
    x, u = model.x, model.u
    for i in x:
        row, column = divmod(i, side)
        places = (
            (row - 1, column),
            (row + 1, column),
            (row, column - 1),
            (row, column + 1),
        )
        around = sum(
            x[r * side + c] for r, c in places if 0 <= r < side and 0 <= c < side
        )
        model.constraints.add(4 * x[i] - around == (u[i] - x[i] ** 3) / side**2)
    return minimizing(model, sum((x[i] - 0.5) ** 2 + 1e-4 * u[i] ** 2 for i in x))


def transport(size: int) -> pe.ConcreteModel:
    """A degenerate linear programme, one of whose balances follows from the others."""
    side = round(size**0.5)
    model = model_of(side**2, 1, bounds=(0, None))
    x = model.x
    for i in range(side):
        model.constraints.add(sum(x[i * side + j] for j in range(side)) == 1)
        model.constraints.add(sum(x[j * side + i] for j in range(side)) == 1)
    return minimizing(model, sum(round(5 + 4 * sin(i * i)) * x[i] for i in x))


def repeated(size: int) -> pe.ConcreteModel:
    """Every constraint is given twice, so that no Jacobian has full rank."""
    model = model_of(size, 1)
    x = model.x
    for i in range(0, size - 2, 3):
        for scale in (1, 3):
            model.constraints.add(scale * (x[i] ** 2 + x[i + 1] + x[i + 2]) == scale)
    return minimizing(model, sum((x[i] - 1 - sin(i) / 2) ** 2 for i in x))


def complementary(size: int) -> pe.ConcreteModel:
    """Of each pair of variables one must be zero, so that the feasible set has no interior."""
    model = model_of(size, 0.5, bounds=(0, None))
    x = model.x
    for i in range(0, size - 1, 2):
        model.constraints.add(x[i] * x[i + 1] <= 0)
    return minimizing(model, sum((x[i] - (2 if i % 2 else 0.1)) ** 2 for i in x))


def entropy(size: int) -> pe.ConcreteModel:
    """The most entropy for given moments, in units that are far apart."""
    model = model_of(size, 1, bounds=(1e-12, None))
    x = model.x
    for power, unit in enumerate((1, 1e4, 1e-4)):
        moment = sum((i / size) ** power * x[i] for i in x) / size
        model.constraints.add(unit * moment == unit * (1, 0.3, 0.12)[power])
    return minimizing(model, sum(v * pe.log(v) for v in x.values()))


PROGRAMMES: list[Callable[[int], pe.ConcreteModel]] = [
    valley,
    wells,
    sphere,
    chain,
    oscillator,
    heating,
    transport,
    repeated,
    complementary,
    entropy,
]
