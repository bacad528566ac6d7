"""Multiply a transformer's matrices in bfloat16, on hardware where that is faster."""

import os
from functools import cache
from pathlib import Path

from tweetsent.builders.transformer import SelfAttention, TokenDense
from tweetsent.quiet_keras import keras


@cache
def has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is many times slower than float32."""
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    if gpus := tf.config.get_visible_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpus[0])
        return details.get("compute_capability", (0, 0)) >= (8, 0)
    processor = Path("/proc/cpuinfo")
    uses_them = os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
    return uses_them and processor.exists() and "avx512_bf16" in processor.read_text()


def use_bfloat16(network: keras.Model, wanted: bool) -> None:
    """Set the precision of the products in graphs not yet traced. The weights stay float32."""
    policy = "mixed_bfloat16" if wanted and has_bfloat16() else keras.config.dtype_policy().name
    for layer in network.operations:
        if isinstance(layer, TokenDense | SelfAttention) and layer.dtype_policy.name != policy:
            layer.dtype_policy = policy
