"""Keras model builders. Each file imports only Keras, so it can be copied into another project."""

import warnings

import tweetsent.quiet_keras  # noqa: F401  Before a builder imports Keras itself.
from tweetsent.builders.cnn import cnn_encoder, kim_cnn, word_char_cnn
from tweetsent.builders.heads import bag_of_tags, dense_head, pos_lstm
from tweetsent.builders.rnn import bilstm, bilstm_encoder
from tweetsent.builders.small import small_cnn
from tweetsent.builders.transformer import transformer

# Keras 3.16 says this of every masked LSTM. The LSTM obeys its mask, and no later layer needs it.
warnings.filterwarnings(
    "ignore", r"Layer '\w+' \(of type (LSTM|Bidirectional)\) was passed an input"
)

__all__ = [
    "bag_of_tags",
    "bilstm",
    "bilstm_encoder",
    "cnn_encoder",
    "dense_head",
    "kim_cnn",
    "pos_lstm",
    "small_cnn",
    "transformer",
    "word_char_cnn",
]
