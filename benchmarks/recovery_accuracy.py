"""The accuracy table of docs/graphs.md: `python -m benchmarks.recovery_accuracy`."""

import numpy as np

import workbench as wb
from tests.recovery import processes as p

SEEDS = 20
# Each process with its measurement noise, as a variance.
PROCESSES = {
    "Brownian motion": (p.brownian(200), 0),
    "windowed sum, 1/2": (p.windowed(200), 0),
    "tent, 0.7": (p.tent(200), 0),
    "Ornstein-Uhlenbeck": (p.exponential(200), 0),
    "Brownian bridge": (p.bridge(200), 0),
    "second-order Markov": (p.windowed(200, 1), 0),
    "periodic": (p.periodic(200), 0),
    "windowed sum, 0.15": (p.windowed(200, 0.15), 0),
    "tent, 0.4": (p.tent(200, 0.4), 0),
    "weak seasonal lag": (p.autoregressive(200, {1: 0.8, 45: 0.1}), 0),
    "steps repeated in reverse": (p.mirrored(200), 0),
    "tent, 0.7, noise sd 0.1": (p.tent(200), 1e-2),
    "windowed sum, 1/2, noise sd 0.001": (p.windowed(200), 1e-6),
}


def main():
    print("| process | 100 curves | 400 curves |\n|---|---|---|")
    for name, (covariance, noise) in PROCESSES.items():
        truth, noisy, means = p.pattern(covariance, 20), covariance + noise * np.eye(200), []
        for curves in (100, 400):
            graphs = [wb.recover_graph(p.draw(noisy, curves, [curves, seed]), 20) for seed in range(SEEDS)]
            means.append(np.mean([p.f1(found.adjacency, truth) for found in graphs]))
        print(f"| {name} | {means[0]:.3f} | {means[1]:.3f} |")
    noise = (wb.recover_graph(p.draw(np.eye(200), 100, seed), 20) for seed in range(1000))
    print(
        f"\nWhite noise: {sum(bool(found.edges['source']) for found in noise)} of 1,000 samples had an edge."
    )
    covariance, truth = p.channels([(0, 3), (3, 6), (1, 5), (2, 7), (4, 5)])
    coupled = (wb.recover_graph(p.draw(covariance, 200, [8, seed]), 8) for seed in range(200))
    print(
        f"Channels: {sum((found.adjacency & ~truth).any() for found in coupled)} of 200 samples had a false edge."
    )


if __name__ == "__main__":
    main()
