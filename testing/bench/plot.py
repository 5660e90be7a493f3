#!/usr/bin/env python3
"""Draws Felsic's speed-up against n, from the output of `felsic-bench --json`."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Curves = dict[str, list[tuple[int, float]]]
#: By the case and its matrix.
LABELS = {
    "lu uniform": "General, random",
    "lu radial": "Radial basis, ill-conditioned",
    "lu condition 1e+09": "General, condition 1e9",
    "cholesky positive definite uniform": "Definite, random",
    "cholesky positive definite kernel": "Gaussian process, noise 1e-2",
    "cholesky positive definite jitter": "Gaussian process, noise 1e-6",
}


def curves_of(runs: list[dict[str, Any]]) -> Curves:
    """One curve for each case and matrix, of the result that has Felsic's own tuning."""
    curves: Curves = defaultdict(list)
    for run in runs:
        for comparison in run["comparisons"]:
            _, matrix, *_ = comparison["problem"].split(", ")
            for result in comparison["results"]:
                if result["name"] == "Felsic" and result["speedup"] is not None:
                    curves[f"{comparison['case']} {matrix}"].append(
                        (comparison["size"], result["speedup"])
                    )
    return curves


def draw(curves: Curves, title: str) -> Figure:
    figure = Figure(figsize=(7.2, 4.2), layout="constrained")
    axes = figure.subplots()
    for case, points in curves.items():
        sizes, speedups = zip(*sorted(points), strict=True)
        axes.plot(
            sizes, speedups, marker="o", markersize=4, label=LABELS.get(case, case)
        )
    axes.axhline(1, color="gray", linewidth=1, linestyle="--")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.set(
        title=title,
        xlabel="Order n",
        ylabel="Times faster than the peer",
        ylim=(0, None),
    )
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, fontsize="small", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="JSON files")
    parser.add_argument("-o", "--output", required=True, type=Path, help="an SVG file")
    parser.add_argument("--title", default="")
    arguments = parser.parse_args()
    curves = curves_of([json.loads(path.read_text()) for path in arguments.runs])
    if not curves:
        parser.error("no run has both Felsic and a peer")
    # The same runs then give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "felsic"}):
        draw(curves, arguments.title).savefig(
            arguments.output, format="svg", metadata={"Date": None}
        )


if __name__ == "__main__":
    main()
