"""scikit-learn's side of SklearnContender.java. Each message is a count and that many big-endian doubles."""

import sys

import numpy as np
import sklearn
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier, _base, _stochastic_gradient


def receive():
    count = sys.stdin.buffer.read(4)
    if not count:
        sys.exit()
    return np.frombuffer(sys.stdin.buffer.read(8 * int.from_bytes(count, "big")), ">f8").astype(float)


def reply(values):
    sys.stdout.buffer.write(np.asarray(values, ">f8").tobytes())
    sys.stdout.buffer.flush()


def fit_keeping_intercept(model, *arguments, fit=_stochastic_gradient.fit_binary, **options):
    """While it averages, partial_fit forgets the iterate's intercept between calls."""
    result = fit(model, *arguments, **options)
    model._standard_intercept[0] = result[1]
    return result


_stochastic_gradient.fit_binary = fit_keeping_intercept
# Spare it a scan of the rows on every call, and give the intercept the same step on sparse rows as on dense ones.
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
_base.SPARSE_INTERCEPT_DECAY = 1.0

(step, features), values, indices, labels, (size,) = (receive() for _ in range(5))
shape = int(size), int(features)
if len(indices):
    offsets = np.arange(0, len(values) + 1, len(values) // shape[0], dtype=np.int32)
    rows = csr_array((values, indices.astype(np.int32), offsets), shape)
else:
    rows = values.reshape(shape)
draws = labels.reshape(-1, shape[0])

model = SGDClassifier("log_loss", penalty=None, learning_rate="constant", eta0=step, average=True, shuffle=False)
classes = [-1.0, 1.0]
while True:
    draw = int(receive()[0])
    if draw >= 0:
        model.partial_fit(rows, draws[draw], classes)
        classes = None
        reply([0])
    else:
        # Its average leaves out the zero start, which the other contenders count.
        reply(np.append(model.coef_, model.intercept_) * (model.t_ - 1) / model.t_)
