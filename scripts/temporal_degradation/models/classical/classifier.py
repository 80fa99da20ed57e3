"""Back end `sklearn`: any scikit-learn classifier on TF-IDF features."""

import inspect
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.own.own_code import module_files, with_what_they_run
from temporal_degradation.models.storage import load_fresh, load_shared, save
from temporal_degradation.store.samples import Examples, Texts

if TYPE_CHECKING:
    from temporal_degradation.models.classical.tfidf import Tfidf


class Classifier(Backend):
    estimator: Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")] = "sklearn.svm.LinearSVC"
    params: dict[str, Any] = {}
    features: Features = Features()

    task_types = ("classification",)
    libraries = ("numpy", "scipy", "scikit-learn")

    @property
    def runs_users_code(self) -> bool:
        return not self.estimator.startswith("sklearn.")

    def own_files(self, stage: str = "predict") -> list[str]:
        return with_what_they_run(module_files(Path(), self.estimator.rpartition(".")[0]))

    def distributions(self) -> Sequence[str]:
        package = self.estimator.partition(".")[0]
        others = [] if package == "sklearn" else metadata.packages_distributions().get(package, [])
        return [*self.libraries, *others]

    def build_estimator(self, seed: int) -> Any:
        try:
            kind = resolve_name(self.estimator)
        except (ImportError, AttributeError) as error:
            from sklearn.utils import all_estimators

            known = [f"{c.__module__.split('._')[0]}.{n}" for n, c in all_estimators("classifier")]
            hint = suggest(self.estimator, known)
            raise StudyError(
                f"estimator: cannot import {self.estimator} ({error}). {hint}"
            ) from None
        accepted = inspect.signature(kind).parameters
        open_ended = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
        for name in self.params:
            if name not in accepted and not open_ended:
                raise StudyError(f"params.{name}: unknown key. {suggest(name, accepted)}")
        try:
            estimator = kind(**self.params)
        except TypeError as error:
            raise StudyError(f"params: {error}") from None
        if "random_state" not in self.params and hasattr(estimator, "random_state"):
            estimator.random_state = seed
        return estimator

    def check_thoroughly(self) -> None:
        from sklearn.base import BaseEstimator, is_classifier

        estimator = self.build_estimator(0)
        predicts = hasattr(estimator, "fit") and hasattr(estimator, "predict")
        ours = isinstance(estimator, BaseEstimator) and not self.runs_users_code
        try:
            if ours:
                estimator._validate_params()
        except ValueError as error:
            raise StudyError(f"params: {error}") from None
        if not predicts or (ours and not is_classifier(estimator)):
            raise StudyError(
                f"estimator: {self.estimator} is no classifier. Try sklearn.svm.LinearSVC."
            )

    def learn_features(self, train: Examples) -> "Tfidf | None":
        from temporal_degradation.models.classical.tfidf import Tfidf, count

        return Tfidf.learn(count(train, self.features), self.features)

    def encode(self, job: Job, learnt: Any, sample: Texts) -> Any:
        from temporal_degradation.models.classical.tfidf import count

        return learnt.transform(count(sample, self.features))

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        import numpy as np
        from scipy.sparse import issparse
        from sklearn.utils import get_tags

        learnt, estimator = self.learn_features(train), self.build_estimator(job.seed)
        matrix = self.encode(job, learnt, train)
        takes_sparse = self.runs_users_code or get_tags(estimator).input_tags.sparse
        dense = issparse(matrix) and not takes_sparse
        targets, labels = np.array(train.targets()), None
        if isinstance(weights := getattr(estimator, "class_weight", None), dict):
            estimator.class_weight = {str(label): weight for label, weight in weights.items()}
        if type(estimator).__module__.startswith("xgboost"):  # it takes only numbers as labels
            labels, targets = np.unique(targets, return_inverse=True)
        np.random.seed(job.seed)  # for estimators inside others
        estimator.fit(matrix.toarray() if dense else matrix, targets)
        save((learnt, estimator, labels, dense), folder)

    def predict(self, job: Job, test: Texts) -> list[str]:
        import numpy as np

        # An estimator that was kept from the last cell might not open its files again.
        load = load_fresh if self.runs_users_code else load_shared
        learnt, estimator, labels, dense = load(job.weights)
        matrix = self.encode(job, learnt, test)
        np.random.seed(job.seed)
        predicted = np.ravel(estimator.predict(matrix.toarray() if dense else matrix))
        return list((predicted if labels is None else labels[predicted]).tolist())
