"""The tuning constants of the default method. The priors of the models stand with them, in shapes and models.

Times run from 0 to 1, variances are shares of the residuals' variance, and evidence is a natural logarithm.
Unless a line gives another reason, a value was chosen for its error on seeds 0 to 2 of the simulations in
benchmarks/accuracy_cases.py and on the real studies of docs/accuracy.md.
"""

import numpy as np

# The grid. It has GRID_GROWTH × subjects^⅓ nodes, the rate at which binning adds no error of its own.
GRID_GROWTH = 9
FEWEST_NODES, MOST_NODES = 48, 200
LONG_FRAGMENT = 100  # measurements; when subjects have more on average, the grid has at least as many nodes
EXACT_TIMES = 128  # up to this many distinct times are never binned
AGREEING_VALUES = 20  # measurements that must all agree before a time is taken to have no variance
NO_VARIATION = 1e-6  # of the values' range: residuals smaller than this are rounding
STANDARD_BITS = 32  # standardised data are rounded to these, so that the search is the same in any units

# Cost. These trade time against an error that the benchmarks cannot see.
BATCH_ENTRIES = 100_000  # keeps a batch's temporaries in the cache
PADDED_SHARE, BATCH_OVERHEAD = 0.85, 1500  # patterns are padded if this full, or if it costs fewer entries
AFFORDABLE_ENTRIES = 8_000_000  # beyond these, long fragments are dealt into pieces
SHORTEST_PIECE = 8
SEARCH_ENTRIES = 400_000  # of the patterns that the models are fitted to
FEWEST_IN_SEARCH = 400  # subjects
INFORMATION_ENTRIES = 5_000  # of the patterns that stand for all in Fisher's information
DISPERSION_SUBJECTS = 2_000
FEWEST_SAMPLED, WORTH_SAMPLING = 8, 0.7  # patterns in a sample; the share above which all are taken
SWEPT_SIZE = 10  # stacks of matrices up to this size are inverted faster by sweeps than by LAPACK
OUTER_PRODUCT_ENTRIES = 1_000  # a pattern with more gets a matrix product of its own

# Jitter joins the diagonals of data and model alike. Without it the likelihood chases the finest detail of
# smooth curves; with much of it, real detail is lost. Each stage runs with more and then with less.
SEARCH_JITTERS = (0.05, 0.003)
FREE_JITTERS = (0.2, 0.01)

# The pilot: one model on a coarse grid, to judge outliers, scales and covariates by.
PILOT_NODES, PILOT_SUBJECTS, PILOT_VISITS = 24, 1_000, 48
PILOT_JITTER = 0.01

# Fisher scoring.
SCORING_STEPS = 25
FEWEST_STEPS = 3
SETTLED_GAIN = 0.05  # a step that gains less ends the fit
HOPED_STEPS = 5  # a model goes on if this many steps like its last would bring it near the best
CHOOSING_STEPS = (2, 3, 5, 8)  # at which priors are chosen; afterwards they stay, so that they cannot cycle
USUAL_CHOICE = -3.0  # the evidence that choosing a block's prior costs, until it is known
UNSOLVABLE = -1e9  # the evidence of a prior whose equations are lost in rounding
TRUSTED_LOSS = 8  # in log likelihood, for a move that a quadratic approximation proposes
SLIGHT_ODDS = 0.01  # a prior less probable than this is not averaged over
# Levenberg and Marquardt's usual rule: by the share of the promised gain that a step makes.
DAMPING_TRIALS = 6
GOOD_STEP, POOR_STEP = 0.6, 0.25
LESS_DAMPING, MORE_DAMPING, LEAST_DAMPING = 5, 6, 3.0

# Averaging the models.
HOPELESS = 8  # evidence behind the best, at which a model is no longer improved
REFITTED_WITHIN, MOST_REFITTED = 15, 14  # the models that are fitted again with less jitter
WEIGHT_TAIL = 4  # weights fall as this power of the evidence, since no model is true
SLIGHT_WEIGHT = 0.005  # against the best; a model with less is left out
# Log prior odds. Finite-rank terms stray furthest off Ω when they are wrong, and there are many of them.
ADDED_RANK_ODDS, EACH_ADDED_RANK = -1.5, -1.0
PURE_RANK_ODDS, EACH_PURE_RANK = -1.0, -0.3
LINES_ODDS = 2.0  # for a random intercept and slope, which serves so many studies
# At so few times the other models are much alike, and together would outweigh it by their number alone.
FEW_TIMES, FEW_TIMES_LINES_ODDS = 5, 6.0
# A wrong model gains evidence in proportion to the sample wherever it happens to fit Ω a little better. So what
# claims a structure off Ω must gain more than that: these are costs for each subject.
UNSEEN_WAVE_COST, UNSEEN_WAVE_ODDS = 0.02, -6.0
ADDED_RANK_COST = 0.003
USUAL_FOLLOW_UP = 0.98  # the quantile of the follow-ups up to which a lag counts as seen

# The mean.
MEAN_AMPLITUDES = np.logspace(-5, 11, 49)  # the prior variances that are tried
MEAN_ROUNDS = 4  # of the first curve and the variance about it
MEAN_PRIOR_FLOOR = 1e-12  # eigenvalues of a prior below this are rounding
EARLY_CLOCK = 0.03  # log(t + this) is the clock of a mean that is steep at first, as after a dose
# Standard errors by which smoothing may move the mean at a time: where most subjects were seen, and elsewhere.
BALANCED_PULL, SPARSE_PULL = 1.0, 3.0
FEWEST_FOR_ERROR = 10  # subjects at a time, for their standard error to be trusted

# Noise that varies.
NOISE_PRIOR = (1.5, 1.0, 0.5, 0.3)  # standard deviations of the Legendre coefficients of its logarithm
NOISE_POWER_PRIOR = 1.5  # standard deviation of its exponent, as a power of the mean
NOISE_STEPS, NOISE_ROUNDS = 8, 2  # of Fisher scoring; of fitting the shape and the covariance in turn
NOISE_DIRECTION_COST = 1.5  # the evidence that a coefficient of the shape usually costs
NOISE_EVIDENCE = 5  # that it must gain over constant noise: odds of 150 to 1

# Free entries.
FREE_SIZES = np.logspace(-3, 0, 25)  # the relative changes that are tried
FREE_DECAYS = (1.0, 0.5, 0.0)  # their variance falls as these powers of the eigenvalues
FREE_VARIANCE_FLOOR = 0.05  # of the mean variance, added to each before correlations are formed
FREE_EIGENVALUE_FLOOR, FREE_NOISE_FLOOR = 0.01, 0.1  # of the jitter, so that what is zero can still move
LEADING_GROWTH, FEWEST_LEADING, MOST_LEADING = (
    3.2,
    12,
    40,
)  # directions with full information, as for the grid
FREE_WORK = 2.5e8  # matrix entries that all evaluations of the likelihood together may visit
FEWEST_EVALUATIONS, USUAL_EVALUATIONS = 12, 30  # the most is the usual number plus √subjects
FREE_INFORMATION_WORK, FREE_INFORMATION_PATTERNS = 2e7, 3_000
FREE_STOPPING = {"ftol": 1e-9, "gtol": 0.01}  # the unknowns are scaled to have standard errors near 1
GROSS_MISFIT = 1_000  # evidence against the current estimate, after which the step is repeated

# The canonical completion.
MOST_CANONICAL = 0.7  # its weight when the models are wholly distrusted
SLIGHT_DISTRUST = 0.05
HALF_DISTRUST = 200  # free entries at which the models are half distrusted
KEPT_LAG = 0.15  # entries this near the diagonal stay as the models have them
BLUR, BLUR_SUBJECTS = 0.01, 300  # jitter while completing; beyond so many subjects it falls as 1/√subjects
SLIGHT_BLUR = 1e-7  # when the canonical completion itself is wanted: enough to outweigh rounding
BLUR_FLOOR = 1e-3  # of the mean variance, for times that have none
MOST_HOLES = 0.25  # Ω is widened to a serrated region if that adds no more than this share

# Bands. As in regression, predictions vary more than the fit says, by a factor 1 + this / subjects. With few
# times it is less: one for each, and two for the variance.
SPENT_SUBJECTS = 12
HEAVY_TAILS = 1.3  # a dispersion above this is not Gaussian sampling error
# With less noise than this, how erratic a subject looks is decided by detail that the fit does not resolve.
LEAST_TAIL_NOISE = 1e-4
