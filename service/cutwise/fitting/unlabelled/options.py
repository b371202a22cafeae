"""What a fit without labels needs, and what it cannot take."""

from typing import Any

from cutwise.contract.errors import InputError

# Not `uniform` or `triangular`: expectation-maximisation cannot move a support's end past a reading.
FAMILIES = (
    "normal", "lognormal", "gamma", "weibull", "exponential", "rayleigh", "beta", "gumbel", "logistic", "laplace",
    "student_t", "cauchy", "poisson", "binomial",
)  # fmt: skip
NOT_IN_A_MIXTURE = "segments", "stakes", "clusters", "grades", "categories"
WITHOUT_LABELS = "If none is known, list the classes from low readings to high, and give a family as the model."


def require_mixture_options(request: Any) -> None:
    if request.labels is None and request.classes is None:
        raise InputError(f"Give each row's true class in labels. {WITHOUT_LABELS}", "labels")
    where = "without labels" if request.labels is None else "with use_unlabelled"
    if (width := len(request.feature_names or ())) > 1:
        raise InputError(f"A fit {where} takes one feature, and there are {width}. Keep one.", "features")
    if request.model not in FAMILIES:
        raise InputError(
            f"A fit {where} tells the classes apart by their shape. Give its family as the model: "
            f"{', '.join(FAMILIES)}.",
            "model",
        )
    for name in NOT_IN_A_MIXTURE:
        if getattr(request, name) is not None:
            raise InputError(f"A fit {where} takes no {name}. Remove them, or fit to labelled rows alone.", name)
    if "validation" in request.model_fields_set and request.validation.folds != 0:
        raise InputError(
            f"A fit {where} has no validation. Remove it, and use validate on labelled rows.", "validation"
        )
