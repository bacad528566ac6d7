"""Optimisers that update only the embedding rows that a batch used.

Keras's own decay their running averages for every row of a table at every step, which costs more
than the rest of a small network. Adam also updates a dense weight in one operation. On backends
other than TensorFlow these two are Keras's own.
"""

from typing import Any

from tweetsent.quiet_keras import keras

DEFAULT_RATES = {"adam": 0.001, "adadelta": 1.0}  # At Keras's 0.001, Adadelta learns nothing.


def _is_sparse(gradient: Any) -> bool:
    return type(gradient).__name__ == "IndexedSlices"


def _by_row(gradient: Any) -> tuple[Any, Any]:
    """The distinct rows of a sparse gradient, and the summed gradient of each."""
    import tensorflow as tf

    rows, positions = tf.unique(gradient.indices)
    return rows, tf.math.unsorted_segment_sum(gradient.values, positions, tf.size(rows))


def _set_rows(variable: Any, rows: Any, values: Any) -> None:
    variable.scatter_nd_update(rows[:, None], values)


def _move_rows(variable: Any, rows: Any, steps: Any) -> None:
    import tensorflow as tf

    variable.scatter_nd_sub(rows[:, None], steps)
    # After a scatter, TensorFlow would copy the whole table each time that the network reads it.
    if tf.__internal__.get_enclosing_xla_context() is None:  # XLA neither has nor needs this.
        tf.raw_ops.DisableCopyOnRead(resource=variable.handle)


class SparseAdadelta(keras.optimizers.Adadelta):
    """Adadelta, exactly: a row catches up on the decay that it missed when it is next used."""

    def build(self, variables: Any) -> None:
        super().build(variables)
        self._last_steps = [self.add_variable((*v.shape[:1], 1), "zeros") for v in variables]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if not _is_sparse(gradient):
            return super().update_step(gradient, variable, learning_rate)
        slot = self._get_variable_index(variable)
        squared_gradients = self._accumulated_grads[slot].value
        squared_updates = self._accumulated_delta_vars[slot].value
        last_steps = self._last_steps[slot].value
        rows, gradient = _by_row(gradient)

        step = keras.ops.cast(self.iterations, "float32") + 1
        last = last_steps.sparse_read(rows)
        missed_decay = self.rho ** (step - last - 1)
        g2 = missed_decay * squared_gradients.sparse_read(rows)
        u2 = missed_decay * squared_updates.sparse_read(rows)
        g2 = self.rho * g2 + (1 - self.rho) * gradient * gradient
        update = gradient * keras.ops.sqrt((u2 + self.epsilon) / (g2 + self.epsilon))

        _set_rows(squared_gradients, rows, g2)
        _set_rows(squared_updates, rows, self.rho * u2 + (1 - self.rho) * update * update)
        _set_rows(last_steps, rows, keras.ops.zeros_like(last) + step)
        _move_rows(variable, rows, learning_rate * update)


class LazyAdam(keras.optimizers.Adam):
    """Adam in which a row's moments stand still, and the row too, until it is next used."""

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        if keras.backend.backend() != "tensorflow" or self.amsgrad:
            return super().update_step(gradient, variable, learning_rate)
        slot = self._get_variable_index(variable)
        means, squares = self._momentums[slot].value, self._velocities[slot].value
        step = keras.ops.cast(self.iterations, "float32") + 1
        rate = learning_rate * keras.ops.sqrt(1 - self.beta_2**step) / (1 - self.beta_1**step)
        if not _is_sparse(gradient):
            import tensorflow as tf

            # One operation for Keras's dozen. `rate` has the correction for the powers in it.
            return tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=means.handle,
                v=squares.handle,
                beta1_power=0.0,
                beta2_power=0.0,
                lr=keras.ops.cast(rate, gradient.dtype),
                beta1=self.beta_1,
                beta2=self.beta_2,
                epsilon=self.epsilon,
                grad=gradient,
            )
        rows, gradient = _by_row(gradient)

        mean = self.beta_1 * means.sparse_read(rows) + (1 - self.beta_1) * gradient
        square = self.beta_2 * squares.sparse_read(rows) + (1 - self.beta_2) * gradient * gradient
        _set_rows(means, rows, mean)
        _set_rows(squares, rows, square)
        update = rate * mean / (keras.ops.sqrt(square) + self.epsilon)
        _move_rows(variable, rows, update)


def make_optimizer(
    name: str, learning_rate: Any = None, decay_steps: int | None = None
) -> keras.optimizers.Optimizer:
    """``"adam"``, or ``"adadelta"`` with Zeiler's settings.

    With ``decay_steps``, the rate falls to zero along a cosine in that many steps.
    """
    if name not in DEFAULT_RATES:
        raise ValueError(f"Unknown optimizer {name!r}. Choose 'adam' or 'adadelta'.")
    rate = DEFAULT_RATES[name] if learning_rate is None else learning_rate
    if not callable(rate) and not rate > 0:
        raise ValueError(f"learning_rate is a number above 0, or None; got {rate!r}.")
    rate = rate if callable(rate) else float(rate)  # Keras refuses an int.
    if decay_steps:
        rate = keras.optimizers.schedules.CosineDecay(rate, decay_steps)
    return LazyAdam(rate) if name == "adam" else SparseAdadelta(rate, rho=0.95, epsilon=1e-6)
