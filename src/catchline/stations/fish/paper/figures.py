"""The fish paper's figures of the filters, the ridge, its components and the training."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from catchline.core.declaration.exhibits import Cell, Exhibit, Figure, Plot, Series, Spread, Table
from catchline.core.declaration.paper import Animals
from catchline.core.errors import InputError
from catchline.core.piece import Piece
from catchline.learn.arrays import Floats
from catchline.stations.fish.measure.fish import measure_sides
from catchline.stations.fish.methods.estimate import clearest_side
from catchline.stations.fish.paper import regressors, ridge
from catchline.stations.fish.paper.regressors import PaperOptions, on_components

# The paper's Table 2: each component's eigenvalue, % of variance and cumulative %.
_QUOTED_COMPONENTS = (
    (43.031, 71.718, 71.718),
    (11.990, 19.983, 91.702),
    (1.999, 3.3319, 95.033),
    (0.842, 1.403, 96.436),
    (0.386, 0.643, 97.079),
    (0.340, 0.567, 97.646),
    (0.261, 0.434, 98.080),
    (0.139, 0.232, 98.312),
    (0.112, 0.187, 98.496),
    (0.097, 0.161, 98.661),
)
_QUOTED_ROTATED = ((34.740, 57.901, 57.901), (16.894, 28.157, 86.058), (5.385, 8.974, 95.033))
_SCREE_COMPONENTS = 20
_VARIMAX_SWEEPS = 30


def filter_stages(piece: Piece, options: PaperOptions) -> Iterator[Figure]:
    """One fish's sections, and its thickest through each step."""
    fish, _ = clearest_side(measure_sides(piece))
    along_mm = np.arange(0, fish.length_mm, ridge.SECTION_STEP_MM, dtype=np.float64)
    sections = ridge.sections_at(fish, along_mm)
    heights_mm = ridge.ridge_line(sections, options)
    section = sections[[heights_mm.argmax()]]
    across_mm = ridge.PITCH_MM * np.arange(section.shape[1])
    on_fish = ridge.remove_belt(section, options.threshold_mm)[0]

    def plot(title: str, *series: Series) -> Plot:
        return Plot(title, "across the fish (mm)", "height (mm)", series)

    line = Series("line", "", along_mm, heights_mm)
    yield Figure(
        "Figure 3",
        "One fish's sections, and the ridge line of their highest points",
        (
            plot("(c) Sections", Series("bundle", "", across_mm, sections[::3])),
            Plot("(d) The ridge line", "from the snout (mm)", "height (mm)", [line]),
        ),
    )
    fish_points = Series("cloud", "fish", across_mm[on_fish], section[0, on_fish])
    belt_points = Series("cloud", "belt", across_mm[~on_fish], section[0, ~on_fish])
    yield Figure(
        "Figure 7",
        "Removing the belt from one section",
        (plot("(a) As scanned", fish_points, belt_points), plot("(b) Belt removed", fish_points)),
        "Heights are above the fitted belt. Lone spikes and dropouts were mended before this step.",
    )
    raw = section[:, on_fish]
    smooth = ridge.kalman(
        raw, options.process_noise, options.measurement_noise, options.first_covariance
    )
    stages = {
        "(a) Unfiltered": raw,
        "(b) Kalman filter": smooth,
        "(c) Median filter": ridge.median_filter(raw, options.median_rank),
        "(d) Kalman, then median": ridge.median_filter(smooth, options.median_rank),
    }
    unfiltered = Series("guide", "unfiltered", across_mm[on_fish], raw[0])
    yield Figure(
        "Figure 8",
        "The filters, on the same section",
        [
            plot(title, Series("line", "", across_mm[on_fish], heights[0]), unfiltered)
            for title, heights in stages.items()
        ],
        "With the paper's constants the Kalman filter lags. It shifts the section sideways, but "
        "keeps its peak height, which is all that the ridge uses.",
    )


def ridge_overlay(heights_mm: Floats, along_mm: Floats) -> Figure:
    lines = Series("bundle", "", along_mm, heights_mm)
    return Figure(
        "Figure 9",
        f"The ridge lines of {len(heights_mm)} fish",
        [Plot("", "from the snout (mm)", "height (mm)", [lines])],
        f"Every fish is measured at the same {len(along_mm)} positions, with 0 past its tail.",
    )


def varimax(loadings: Floats) -> Floats:
    """Turns the components so that each loads on few inputs. Rows are normalised, after Kaiser."""
    lengths = np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    rows = loadings / lengths
    for pair in list(combinations(range(rows.shape[1]), 2)) * _VARIMAX_SWEEPS:
        points = rows[:, pair] @ [1, 1j]
        points *= np.exp(-0.25j * np.angle((points**4).mean() - (points**2).mean() ** 2))
        rows[:, pair] = np.column_stack([points.real, points.imag])
    return np.asarray(rows * lengths)


def components(heights_mm: Floats, options: PaperOptions) -> Iterator[Exhibit]:
    """PCA on all the fish, as the paper's table has it. A model uses its training fish alone."""
    varying = heights_mm[:, heights_mm.std(axis=0) > 0]
    pca, total = PCA().fit(StandardScaler().fit_transform(varying)), varying.shape[1]
    eigenvalues = total * pca.explained_variance_ratio_
    kept = int(np.searchsorted(np.cumsum(eigenvalues), options.variance * total)) + 1
    loadings = pca.components_[:kept].T * np.sqrt(eigenvalues[:kept])
    rotated = np.sort((varimax(loadings) ** 2).sum(axis=0))[::-1]
    rows: list[list[Cell]] = [[str(number + 1)] for number in range(len(_QUOTED_COMPONENTS))]
    for quoted, values in ((_QUOTED_COMPONENTS, eigenvalues), (_QUOTED_ROTATED, rotated)):
        ours = np.column_stack([values, 100 * values / total, 100 * np.cumsum(values) / total])
        for index, row in enumerate(rows):
            for column in range(3):
                row.append(f"{quoted[index][column]:.3f}" if index < len(quoted) else "")
                row.append(Spread([ours[index, column]], 3) if index < len(ours) else "")
    names = ("eigenvalue", "% of variance", "cumulative %")
    names_twice = (*names, *(f"rotated: {name}" for name in names))
    yield Table(
        "Table 2",
        "The variance of the ridge's principal components",
        [
            ("", "component"),
            *((name, whose) for name in names_twice for whose in ("paper", "ours")),
        ],
        rows,
        f"{kept} components hold {options.variance:.0%} of the variance here, and 3 in the paper. "
        f"Our eigenvalues sum to {total}, the number of positions at which the height varies. "
        "The paper does not name its rotation; ours is varimax, and no method uses it.",
    )
    shown, quoted_values = eigenvalues[:_SCREE_COMPONENTS], np.array(_QUOTED_COMPONENTS)[:, 0]
    scree = (
        Series("line", "ours", 1 + np.arange(len(shown)), shown),
        Series("dots", "the paper's", 1 + np.arange(len(quoted_values)), quoted_values),
    )
    yield Figure("Figure 10", "The scree plot", [Plot("", "component", "eigenvalue", scree)])


def learning_curves(training: Animals, test: Animals, seed: int) -> Iterator[Exhibit]:
    """Of `lssvm`, `pso-bp` and `lstm`. A model keeps no history, so each is fitted once more."""
    options = PaperOptions()
    inputs, heads_mm, along_mm = regressors.ridge_inputs(training, options)

    def plot(title: str, x_label: str, **errors: Floats) -> Plot:
        lines = [Series("line", name, np.arange(len(y)), y) for name, y in errors.items()]
        return Plot(title, x_label, "mean squared error (mm²)", lines)

    lssvm = regressors.make_lssvm(regressors.LssvmOptions(), seed)
    on_components(lssvm, options).fit(inputs, heads_mm)
    yield Figure(
        "Figure 11",
        "The swarm's search for the parameters of lssvm",
        [plot("Leave-one-out error", "move", best=lssvm.search_errors_)],
        f"It found a penalty of {lssvm.penalty_:.4g} and a kernel width of "
        f"{lssvm.kernel_width_:.4g}. The paper gives 0.01 and 15.3284.",
    )
    network = regressors.make_pso_bp(regressors.PsoBpOptions(), seed)
    on_components(network, options).fit(inputs, heads_mm)
    history = network.histories_[network.hidden_units_]
    yield Figure(
        "Figure 13",
        "The training of pso-bp",
        [
            plot("The swarm's search for first weights", "move", best=history.search),
            plot("Gradient descent from there", "epoch", training=history.training),
        ],
    )
    lstm = regressors.make_lstm(regressors.LstmOptions(), seed)
    to_components = on_components(lstm, options).fit(inputs, heads_mm)[:-1]

    def losses(heights_mm: Floats, true_mm: Floats) -> Floats:
        stages = np.array(list(lstm.staged_predict(to_components.transform(heights_mm))))
        return np.asarray(((stages - true_mm) ** 2).mean(axis=1))

    curves = {"training": losses(inputs, heads_mm)}
    try:
        curves["test"] = losses(*regressors.ridge_inputs(test, options, along_mm)[:2])
    except InputError:
        note = "There are too few sound test fish for a curve of their own."
    else:
        note = "The test fish are only watched. Training always runs all its epochs."
    yield Figure("Figure 15", "The loss of lstm", [plot("", "epoch", **curves)], note)
