"""Fitting one model by Fisher scoring, with its priors chosen and its evidence found by Laplace's method."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from workbench.estimation.data.arrays import Floats
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.models import Block, Features, Model
from workbench.estimation.likelihood.patterns import Evaluation, Patterns


@dataclass(eq=False)
class Candidate:
    """A model at the best parameters found so far. `advance` improves them."""

    model: Model
    parameters: Floats
    patterns: Patterns
    features: Features

    def __post_init__(self) -> None:
        self.deviations = self.model.deviations.copy()
        self.steps = 0
        self.restart()

    @property
    def noise(self) -> float:
        return float(np.exp(self.parameters[-1]))

    def advance(self) -> None:
        """Choose the priors under a quadratic approximation of the likelihood, then take one step."""
        self.steps += 1
        if not np.isfinite(self.evaluation.log_likelihood):
            self.settled = True
            return
        jacobian = self.model.jacobian(self.parameters, self.features)
        by_pair, by_noise = self.patterns.gradient(self.evaluation)
        score = np.append(by_pair @ jacobian, by_noise * self.noise)
        information = self.patterns.information(self.evaluation, jacobian, self.noise)
        # Near here the log likelihood is pull·x − x·information·x / 2, for x the parameters less their centre.
        pull = score + information @ (self.parameters - self.model.centre)
        before, self._quadratic = self.deviations.copy(), (information, pull)
        if self.steps in tuning.CHOOSING_STEPS:
            self._log_odds = sum(
                self._choose(block, information, pull) for block in self.model.blocks.values()
            )
        elif self.steps == 1:
            self._log_odds = tuning.USUAL_CHOICE * len(self.model.blocks)
        switched = not np.array_equal(before, self.deviations)
        self.curvature = information * np.outer(self.deviations, self.deviations) + np.eye(len(score))
        slope = self.deviations * score - self._whitened(self.parameters)
        start = self._objective(self.parameters, self.evaluation)
        self.gain = self._step(slope, start)
        volume = np.linalg.slogdet(self.curvature)[1] / 2
        orbit = self.model.log_orbit(self._whitened(self.parameters))
        self.evidence = start + self.gain - volume + self._log_odds + orbit
        self.settled = self.gain < tuning.SETTLED_GAIN and not switched and self.steps >= tuning.FEWEST_STEPS
        if switched:
            self.gain = np.inf

    def restart(self) -> None:
        """Carry on from the same parameters and priors, after the patterns were given other data."""
        self.evidence, self.gain, self.steps, self.settled = -np.inf, np.inf, min(self.steps, 1), False
        self._damping = 0.0
        self.evaluation: Evaluation = self._evaluate(self.parameters)

    def posterior_mean(self) -> Floats:
        """The parameters averaged over the priors that σ and w might have had."""
        information, pull = self._quadratic

        def mode(deviations: Floats, force: Floats = pull) -> Floats:
            system = information * np.outer(deviations, deviations) + np.eye(len(pull))
            return deviations * lapack.dposv(system, deviations * force)[1]

        chosen = mode(self.deviations)
        shift = mode(self.deviations, self.model.unshrinking(self.parameters, self.deviations))
        for block in self.model.blocks.values():
            if block.name == "factors":
                continue
            odds = softmax(self._option_evidence(block, information, pull))
            for option in np.flatnonzero(odds > tuning.SLIGHT_ODDS):
                deviations = self.deviations.copy()
                deviations[block.where] = block.deviations[option]
                shift += odds[option] * (mode(deviations) - chosen)
        # The quadratic approximation is trusted only as far as the likelihood bears it out.
        loss = self.evaluation.log_likelihood - self._evaluate(self.parameters + shift).log_likelihood
        return self.parameters + shift if loss < tuning.TRUSTED_LOSS else self.parameters

    def _step(self, slope: Floats, start: float) -> float:
        """A Levenberg-Marquardt step, damped on the scale of the widest priors; returns what it gained."""
        metric = np.diag((self.deviations / self.model.deviations) ** 2)
        for _ in range(tuning.DAMPING_TRIALS):
            step = lapack.dposv(self.curvature + self._damping * metric, slope)[1]
            promised = step @ slope - step @ self.curvature @ step / 2
            trial = self.parameters + self.deviations * step
            evaluation = self._evaluate(trial)
            gain = self._objective(trial, evaluation) - start
            if gain > tuning.GOOD_STEP * promised:
                self._damping /= tuning.LESS_DAMPING
            elif not gain > tuning.POOR_STEP * promised:
                halving = abs(promised) / max(step @ metric @ step, 1e-9)  # about what would halve the step
                self._damping = max(tuning.MORE_DAMPING * self._damping, tuning.LEAST_DAMPING, halving)
            if gain > 0:
                self.parameters, self.evaluation = trial, evaluation
                return gain
            if promised < tuning.SETTLED_GAIN:
                break
        return 0.0

    def _choose(self, block: Block, information: Floats, pull: Floats) -> float:
        """Give the block its most probable prior; returns what that choice adds to the log evidence."""
        evidence = self._option_evidence(block, information, pull)
        best = evidence.argmax()
        self.deviations[block.where] = block.deviations[best]
        return float(block.log_odds[best] + np.logaddexp.reduce(evidence) - evidence[best])

    def _option_evidence(self, block: Block, information: Floats, pull: Floats) -> Floats:
        """The log evidence of each of the block's priors, with the other parameters integrated out."""
        inside, others = block.where, self.deviations.copy()
        others[inside] = 0
        coupling = others[:, None] * information[:, inside]
        solved = lapack.dposv(information * np.outer(others, others) + np.eye(len(others)), coupling)[1]
        reduced = information[inside, inside] - coupling.T @ solved
        pulls = (pull[inside] - (others * pull) @ solved) * block.deviations
        systems = reduced * block.deviations[:, :, None] * block.deviations[:, None, :] + np.eye(len(reduced))
        evidence = block.log_odds.copy()
        for option, (system, right) in enumerate(zip(systems, pulls, strict=True)):
            root, solution, failed = lapack.dposv(system, right)
            evidence[option] += (
                tuning.UNSOLVABLE if failed else right @ solution / 2 - np.log(root.diagonal()).sum()
            )
        return evidence

    def _whitened(self, parameters: Floats) -> Floats:
        """The parameters in units in which their prior is standard normal."""
        return (parameters - self.model.centre) / self.deviations

    def _objective(self, parameters: Floats, evaluation: Evaluation) -> float:
        """The log posterior density, up to a constant."""
        return evaluation.log_likelihood - np.sum(self._whitened(parameters) ** 2) / 2

    def _evaluate(self, parameters: Floats) -> Evaluation:
        with np.errstate(all="ignore"):
            covariance = self.model.covariance(parameters, self.features)
            return self.patterns.evaluate(covariance, np.exp(parameters[-1]))
