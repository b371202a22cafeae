"""What a separator trial shows. Shares are fractions of 1, and sizes are in the unit of the edges."""

from typing import Literal

from cutwise.contract.models import Bounds, Notice, Result

SplitMethod = Literal["given", "flows", "least_squares", "specific_surface"]


class GradeCurve(Result):
    """A grade-efficiency curve and the sizes read from it. A size that the curve never reaches is null."""

    grade_efficiency: list[float | None]
    """G: the share of each class that leaves as coarse. Null where neither product holds any."""
    cut_size: float | None
    """The size at which G is 0.5."""
    d25: float | None
    """The size at which G is 0.25."""
    d75: float | None
    """The size at which G is 0.75."""
    sharpness: float | None
    """d25 / d75; 1 for a perfect cut."""
    probable_error: float | None
    """(d75 - d25) / 2."""
    imperfection: float | None
    """The probable error over the cut size."""


class Misplaced(Result):
    """Material on the wrong side of the cut size."""

    fines_in_coarse: float
    """The share of the feed that is finer than the cut size and leaves as coarse."""
    coarse_in_fines: float
    """The share of the feed that is coarser than the cut size and leaves as fines."""
    share_of_coarse: float
    """`fines_in_coarse` as a share of the coarse product."""
    share_of_fines: float
    """`coarse_in_fines` as a share of the fine product."""


class Balance(Result):
    """How far the measured feed is from the mix of its products."""

    residuals: list[float]
    """For each class, its share of the measured feed minus its share of the reconstituted feed."""
    largest: float
    """The largest residual, without its sign."""
    rmse: float
    """The root of the mean squared residual."""


class FittedCurve(Result):
    """A model of the curve, G = bypass + (1 - bypass) * shape(size / cut_size), fitted by least squares."""

    cut_size: float
    """The corrected cut size, at which the shape is 0.5."""
    steepness: float
    """Plitt's m, or Whiten's alpha."""
    bypass: float
    """The level that the model falls to at small sizes."""
    rmse: float
    """The root of the mean squared difference from the measured G, over the classes that were fitted."""
    grade_efficiency: list[float]
    """The model's G at each of `sizes`."""


class Curves(Result):
    """The two usual models. One is null with under three classes, or if its cut size lies outside the sizes."""

    plitt: FittedCurve | None
    """shape(x) = 1 - exp(-ln 2 * x ** m)."""
    whiten: FittedCurve | None
    """shape(x) = (exp(alpha * x) - 1) / (exp(alpha * x) + exp(alpha) - 2)."""


class Separation(GradeCurve):
    """The grade-efficiency (Tromp) curve of a trial, and the figures that follow from it."""

    overall_efficiency: float
    """E: the share of the feed that leaves as coarse."""
    split_method: SplitMethod
    """Where E came from."""
    split_estimates: dict[SplitMethod, float]
    """E by each method that the trial allows."""
    sizes: list[float]
    """The size that stands for each class, ascending. Classes that are empty in every stream are left out."""
    size_classes: list[Bounds]
    """The edges of each of those classes."""
    reconstituted_feed: list[float]
    """Each class's share of E * coarse + (1 - E) * fines."""
    size_at_overall_efficiency: float | None
    """The size at which G is E."""
    analytical_cut_size: float | None
    """The size above which the share E of the reconstituted feed lies."""
    bypass: float
    """The lowest G."""
    corrected: GradeCurve
    """The curve (G - bypass) / (1 - bypass), and its sizes."""
    misplaced: Misplaced | None
    """Material on the wrong side of the cut size; null without a cut size."""
    edges: list[float | None]
    """The trial's edges, ascending."""
    fines_recovery: list[float | None]
    """For each of `edges`, the share of the feed finer than it that leaves as fines; null where none is finer."""
    circulating_load: float
    """coarse / fines, which is E / (1 - E)."""
    circulation_factor: float
    """feed / fines, which is 1 / (1 - E)."""
    balance: Balance | None
    """The mass balance; null unless all three streams were measured."""
    curves: Curves
    """Plitt and Whiten fits."""
    warnings: list[Notice]
    """What was found in the trial, such as `fish_hook`, `does_not_balance` or `splits_disagree`."""
