"""The places where a line can be read in two ways. A reader takes the usual way unless it is told otherwise."""

from enum import StrEnum, auto


class Choice(StrEnum):
    """Each is named for its second, less usual reading."""

    # The notation itself is open, and either reading will do.
    ANY_LETTER = auto()  # R², e or f on the left is the loss
    AS_LINE = auto()  # a line about y = Xβ speaks of a straight line
    BRACES = auto()  # a{−b} is a product, or else a difference
    DECIMAL_COMMA = auto()  # 11,500 is 11.5
    DERIVATIVE_REACH = auto()  # ∂/∂a applies to one factor only
    DIVISOR = auto()  # plain var, cov and sd divide by n
    DIVISOR_N = auto()  # σ̂² and MSE divide by n
    DOT_PRODUCT = auto()  # x·y is Σxy
    F_FOR_SIGMOID = auto()  # f(x) is the logistic function itself, or else the prediction
    FITTED_LINE = auto()  # the y of y = mx + c is ŷ
    FUNCTION_REACH = auto()  # ln x y is ln(xy), or else (ln x)y
    HESSIAN = auto()  # H is the Hessian, and not the hat matrix
    LIKELIHOOD = auto()  # L is the likelihood, or else the loss
    LOST_SQUARE = auto()  # (x − x̄)2y was pasted from (x − x̄)²y
    NAMED_LOSS = auto()  # SSE names a loss that is scaled or penalised
    ONE_ROW = auto()  # the x of a matrix model is one row of X
    OWN_DIVISOR = auto()  # s_x is defined here with the divisor n
    PLAIN_BRACKETS = auto()  # [xy] is not Gauss's Σxy
    POINT_LOSS = auto()  # the L of a logistic model is one point's loss
    POINT_SIGN = auto()  # ℓᵢ is the negative of one point's loss
    PRIME_FOR_HAT = auto()  # y′ is the fitted value
    R = auto()  # R is the correlation, with its sign
    RANDOM_WEIGHTS = auto()  # in a claim about moments, x̄ is weighted
    ROOT = auto()  # S_x is the root of a sum, and not of a variance
    ROW = auto()  # (a, b) is a row
    S_FOR_SUM = auto()  # S_x is Σx, or else a standard deviation
    SCALAR_X = auto()  # away from θ, x is the predictor and not a vector
    SHORT_DIVISOR = auto()  # a/bc is (a/b)c, or else a/(bc)
    SIGMA_FOR_SUM = auto()  # σ(…) was typed for Σ(…)
    SMALL_S = auto()  # s_xy is a sum, and not a covariance
    STANDARD_ERROR = auto()  # S_e is the standard error, and not the sum of squares
    SUM_REACH = auto()  # a sum runs on past a minus, or else stops there
    TRUE_VALUES = auto()  # beside hatted unknowns, bare ones are the true values
    VECTOR_SQUARE = auto()  # v² is ‖v‖²
    WIDE_DIVISOR = auto()  # a slash divides by all that follows it
    X_FOR_TIMES = auto()  # a x b is a × b
    Y_OF_X = auto()  # y(x) is the fitted curve, and not a product

    # Books give a usual name another meaning.
    BIASED = auto()
    CENTRED = auto()
    MOMENTS = auto()
    OTHER_SIGN = auto()
    PLAIN_SSE = auto()
    POPULATION_SD = auto()
    RAW_SUMS = auto()
    RESIDUAL_SIGN = auto()
    SSR = auto()
    WEIGHTED_MEAN = auto()

    # The writer was loose.
    BAR_FOR_HAT = auto()
    CALL_AS_SIGN = auto()
    FROM_ZERO = auto()
    INTERCEPT = auto()
    LOG_LEFT_OUT = auto()
    LONG_DERIVATIVE = auto()
    LONG_SUM = auto()
    ONE_POINT = auto()
    RESPONSE_FIRST = auto()
    ROW_GRADIENT = auto()
    X_FOR_SCORE = auto()

    # Habits, which the lines above have shown.
    LITERAL = auto()  # a teacher's claim means what it says: yᵢ is observed, and the model's ε is the true error
    POINTWISE = auto()  # the loss's name has been given to one point's loss
    RANDOM = auto()  # the work is about E, Var or Cov of estimates

    # No reading of the writer's: a claim about any matrix X must hold for this one too.
    TWO_COLUMNS = auto()


CONVENTIONS = (
    Choice.MOMENTS,
    Choice.RESIDUAL_SIGN,
    Choice.SSR,
    Choice.CENTRED,
    Choice.RAW_SUMS,
    Choice.POPULATION_SD,
    Choice.BIASED,
    Choice.WEIGHTED_MEAN,
    Choice.PLAIN_SSE,
    Choice.OTHER_SIGN,
)
"""A writer who defines the name in the other way has settled the matter."""

DOUBTFUL = (
    *CONVENTIONS,
    Choice.ONE_POINT,
    Choice.FROM_ZERO,
    Choice.LONG_SUM,
    Choice.LONG_DERIVATIVE,
    Choice.CALL_AS_SIGN,
    Choice.INTERCEPT,
    Choice.ROW_GRADIENT,
    Choice.RESPONSE_FIRST,
    Choice.BAR_FOR_HAT,
    Choice.X_FOR_SCORE,
    Choice.LOG_LEFT_OUT,
)
"""A line that is right only under one of these is undecided. Each has its note in `messages/*/checking.toml`."""
