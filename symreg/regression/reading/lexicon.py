"""What each name means in one problem: the model's own letters, and then the usual names.

To add a usual name, add it to one of the tables here.
"""

from functools import cached_property, lru_cache, partial
from itertools import product

from sympy import Expr, ImmutableMatrix, S, Symbol, pi

from symreg.algebra.nodes import Diagonal, Entrywise, Identity, Ones, Variance
from symreg.algebra.written import minus, over, power, times
from symreg.algebra.written import partial as derivative
from symreg.notation.names import BAR, HAT
from symreg.notation.reading.spellings import ONES
from symreg.notation.reading.words import word_for
from symreg.regression.glossary import Glossary
from symreg.regression.model import PARAMETER_COUNT
from symreg.regression.problem import Problem
from symreg.regression.reading.choices import Entries, Meaning, Setting
from symreg.regression.reading.loss_names import LossNames
from symreg.regression.reading.statistics import Statistics
from symreg.regression.sampling import Sampling

_STEMS = "S SS SP M MS s h f g SE se mean avg var cov sd std grad σ μ"
"""Names that mean something only with a subscript."""

_FITTED = "pred predicted fit fitted model est calc"
"""Below the response's letter, each of these makes it the fitted value."""

Key = tuple[str, str]
"""A flattened name and its accent."""


@lru_cache(maxsize=128)
def lexicon_of(problem: Problem) -> "Lexicon":
    return Lexicon(problem)


def key_of(name: str) -> Key:
    word = word_for(name)
    return word.flat, word.accent


class Lexicon:
    """`letters` are the model's own names, and `usual` all others. A name that has a value at each point is at i."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, problem.model
        self.glossary = Glossary(problem)
        self.sampling = Sampling(self.glossary)
        if not problem.loss.logistic:  # the loss may share its name with SSE, and must be the one that keeps it
            _ = self.glossary.sse, self.glossary.loss
        self.losses = LossNames(self.sampling)
        self.columns = {key_of(c.name)[0]: c if self.model.is_matrix else c[self.model.i] for c in problem.columns}
        self.letters = _table(self._letters())
        groups = (
            self._estimates,
            self._fit,
            self.losses.entries,
            self._matrices if self.model.is_matrix else self._data,
        )
        self.usual = _table(entry for group in groups for entry in group())
        things = (*self.model.params, *problem.columns, *problem.constants)
        self.stems = {word_for(thing.name).stem.partition("_")[0] for thing in things}
        self.stems |= {stem.swapcase() for stem in self.stems if stem in "xXyY"}
        self.stems |= set(_STEMS.split())

    def _letters(self) -> Entries:
        for name, column in self.columns.items():
            yield name, _always(column)
        for constant in (*self.problem.constants, self.model.n):
            yield key_of(constant.name)[0], _always(constant)
        for param in self.model.params:
            yield key_of(param.name)[0], partial(self._bare, param)
            yield key_of(param.name)[0] + HAT, partial(self._hatted, param)
        for param, meaning in (self.problem.straightened.back if self.problem.straightened else {}).items():
            if param not in self.model.params:
                name = key_of(param.name)[0]
                yield f"{name} {name}{HAT}", partial(self._named, meaning, param.name)

    def _bare(self, param: Expr, setting: Setting) -> Expr:
        return self.sampling.true_value(param) if setting.is_random else param

    def _hatted(self, param: Expr, setting: Setting) -> Expr:
        return self.glossary.estimate(param)

    def _named(self, meaning: Expr, name: str, _: Setting) -> Expr:
        self.glossary.definitions[Symbol(name)] = meaning
        return Symbol(name)

    def _estimates(self) -> Entries:
        problem, slopes = self.problem, [param for param in self.model.params if param != self.problem.intercept]
        labels = ["ridge", "Ridge", "R", "λ"] if problem.ridge else ["OLS", "ols"] * (problem.weights is None)
        labels += ["LS", "ls", "lin", "ML", "MLE", "mle", "opt", "min", "best"] * (problem.ridge is None)
        labels += ["WLS", "wls", "W"] * (problem.weights is not None)
        for param in self.model.params:
            name, estimate = key_of(param.name)[0], partial(self._hatted, param)
            latin = [letter + name[1:] for letter in "bB" if name.startswith("β") and (letter == "b" or name[1:])]
            labelled = [spelling + label for spelling in (name, *latin) for label in labels]
            names = labelled + latin
            names += [name[:-1] + "o"] * name.endswith("0")
            names += ["intercept", "Intercept", "절편"] * (param == problem.intercept)
            names += ["slope", "Slope", "기울기", f"{name}yx"] * (slopes == [param] and not self.model.is_matrix)
            yield " ".join(spelling + accent for spelling in names for accent in ("", HAT)), estimate
            if problem.kind == "linear" and not self.model.is_matrix:
                errors = product(("SE", "se", "s"), (name, f"⏞{name}", *names[len(labelled) :]))
                yield " ".join(map("".join, errors)), partial(self.standard_error, param)
                yield f"σ{name} σ⏞{name}", partial(self._true_error, param)

    def _true_error(self, param: Expr, _: Setting) -> Expr:
        return power(Variance(self.glossary.estimate(param)), S.Half)

    def standard_error(self, param: Expr, _: Setting | None = None) -> Expr:
        variance = times(self.sampling.residual_variance, self.sampling.inverse_entries[param, param])
        return self.glossary.define(power(variance, S.Half), f"s_{key_of(param.name)[0]}")

    def _fit(self) -> Entries:
        glossary, sampling, y = self.glossary, self.sampling, key_of(self.model.target.name)[0]
        fitted = [f"{name}{end}" for name in (y, y.swapcase(), "y") for end in (HAT, *_FITTED.split())]
        yield (
            " ".join(fitted)
            + f" pred predicted prediction predictions hypothesis fitted h hθ hβ hw f fθ fw fwb μ{HAT}",
            self._fitted,
        )
        yield "μ", self._mean_response
        yield "n N m M", _always(self.model.n)
        yield f"e e{HAT} ε{HAT} u{HAT} res resid residual residuals", self._residual
        yield "ε u", lambda s: sampling.noise if s.is_random else self._residual(s)
        yield "π", _always(pi)
        if self.problem.loss.logistic:
            yield f"p{HAT} P{HAT} π{HAT} a prob σ", self._fitted
            yield "p P π", self._mean_response
            yield "z Z η", lambda _: glossary.score
            yield "odds", lambda _: over(glossary.fitted, minus(1, glossary.fitted))
            return
        yield "σ", _always(sampling.sigma)
        yield "s se sε RSE SEE sy/x Sy/x sy.x Sy.x sy·x Sy·x sy|x", partial(self._residual_sd, "biased")
        yield "Se SE", lambda s: self._residual_sd("biased", s) if s.choose("standard-error") else glossary.sse
        yield f"σ{HAT} σML{HAT} σMLE{HAT}", partial(self._residual_sd, "divisor-n")
        count = PARAMETER_COUNT if self.model.is_matrix else S(len(self.model.params))
        yield "p", _always(count)
        yield "SST TSS SSTO SSTot SStot SStotal SSTotal SSt St ST SCT SQT sst tss sstot", lambda _: glossary.sst
        yield "SSreg SSReg SSregression SSRegression SSmodel SSM SR RegSS ssreg", lambda _: glossary.ssr
        yield "SSR ESS ssr", lambda s: glossary.sse if s.choose("ssr") else glossary.ssr
        yield (
            "MSR",
            lambda _: over(glossary.ssr, minus(count, int(self.model.is_matrix or bool(self.problem.intercept)))),
        )
        yield (
            f"R{BAR} Radj",
            lambda _: power(
                minus(1, over(sampling.residual_variance, over(glossary.sst, minus(self.model.n, 1)))), S.Half
            ),
        )
        yield "F", lambda s: over(self.usual["MSR", ""](s), sampling.residual_variance)
        yield (
            "R",
            lambda s: (
                self.usual["r", ""](s) if ("r", "") in self.usual and s.choose("r") else glossary.multiple_correlation
            ),
        )
        yield "R2 r2 Rsq rsq Rsquared rsquared", lambda _: power(glossary.multiple_correlation, 2)
        yield "RMSE rmse RMSD", lambda s: power(self.losses.mean_square(s), S.Half)

    def _fitted(self, _: Setting) -> Expr:
        return self.glossary.fitted

    def _mean_response(self, setting: Setting) -> Expr:
        return self.sampling.mean_response if setting.is_random else self.glossary.fitted

    def _residual(self, setting: Setting) -> Expr:
        return self.glossary.error if setting.choose("residual-sign") else self.glossary.residual

    def _residual_sd(self, choice: str, setting: Setting) -> Expr:
        if setting.choose(choice):
            return power(over(self.glossary.sse, self.model.n), S.Half)
        return self.sampling.residual_sd

    def point_error(self, setting: Setting) -> Expr:
        """Eᵢ of equation (1)."""
        is_residual = self.problem.style.residual == "observed-fitted"
        return self.glossary.residual if setting.choose("residual-sign") != is_residual else self.glossary.error

    def _matrices(self) -> Entries:
        glossary, fitted = self.glossary, self.glossary.fitted
        for name, column in self.columns.items():
            yield name.swapcase(), _always(column)
        yield "I Id ID Ik", _always(Identity())
        yield "In IN", _always(Identity(self.model.n))
        yield "Ip", _always(Identity(PARAMETER_COUNT))
        yield "r", self._residual
        yield "grad grads gradient gradients", lambda _: derivative(glossary.loss, self.model.params[0])
        yield f"{ONES} {ONES}n", _always(Ones(self.model.n))
        hessian = derivative(glossary.loss, self.model.params[0], self.model.params[0])
        if self.problem.loss.logistic:
            yield "H", _always(hessian)
            yield "W D V", _always(Diagonal(Entrywise(fitted, minus(1, fitted))))
        else:
            yield "M", lambda _: glossary.define_array(minus(Identity(), glossary.hat_matrix), (self.model.n,) * 2, "M")
            yield "H P", lambda s: hessian if s.words["H"] == 1 and s.choose("hessian") else glossary.hat_matrix
            yield f"{key_of(self.model.target.name)[0]}{BAR}", lambda _: glossary.response_mean

    def _data(self) -> Entries:
        glossary, model = self.glossary, self.model
        data = [column[model.i] for column in (*model.predictors, model.target)]
        for name, column in self.columns.items():
            yield name.swapcase(), partial(self._other_case, column)
        if len(model.predictors) == 1:
            yield " ".join({"x", "X"} - {name.swapcase() for name in self.columns}), _always(data[0])
            yield "SP", lambda _: self.statistics(0).centred(data[0], model.response)
            yield "r ρ", lambda _: self.statistics(0).correlation(data[0], model.response)
            yield "r2", lambda _: power(self.statistics(0).correlation(data[0], model.response), 2)
        yield " ".join({"y", "Y"} - {name.swapcase() for name in self.columns}), _always(data[-1])
        yield (
            "H",
            lambda _: ImmutableMatrix([[derivative(glossary.loss, p, q) for q in model.params] for p in model.params]),
        )
        yield "I", _always(Identity())
        yield ONES, _always(S.One)
        yield "ytrue yactual yobs yobserved ymeasured ydata actual observed", _always(data[-1])

    def _other_case(self, column: Expr, setting: Setting) -> Expr:
        """Some books write x for X − X̄."""
        return minus(column, self.glossary.mean(column)) if setting.choose("centred") else column

    def statistics(self, lost: int | Setting) -> Statistics:
        """With a setting, the divisor is that which all plain variances in its line share."""
        if isinstance(lost, int):
            return Statistics(self.glossary, lambda: lost)
        return Statistics(self.glossary, lambda: int(not lost.choose("divisor")))

    @cached_property
    def labels(self) -> dict[str, Expr]:
        """What may stand for a column in a subscript."""
        if self.model.is_matrix:
            return {}
        data = [column[self.model.i] for column in (*self.model.predictors, self.model.target)]
        labels = {self.glossary.label(column): column for column in data} | {"y": data[-1]}
        labels |= {"x": data[0]} if len(data) == 2 else {}
        labels |= self.columns
        return {label.swapcase(): column for label, column in labels.items()} | labels

    def is_weighted(self, setting: Setting) -> bool:
        """Whether x̄ and S_xy have the weights in them. In sampling theory nothing else would make sense."""
        return self.problem.weights is not None and setting.choose(
            "random-weights" if setting.is_random else "weighted-mean"
        )

    def mean(self, values: Expr, setting: Setting, weighted: bool = False) -> Expr:
        if not (weighted or self.is_weighted(setting)):
            return self.statistics(0).mean(values)
        if values in self.columns.values():
            return self.glossary.weighted_mean(values)
        return over(self.glossary.weighted_total(values), self.glossary.weighted_total())


def _always(expr: Expr) -> Meaning:
    return lambda _: expr


def _table(entries: Entries) -> dict[Key, Meaning]:
    """Where two entries have one spelling, the later holds."""
    return {
        (spelling.rstrip(HAT + BAR), spelling[-1] if spelling[-1] in HAT + BAR else ""): meaning
        for spellings, meaning in entries
        for spelling in spellings.split()
    }
