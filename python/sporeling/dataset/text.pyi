import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy.typing

import sporeling.dataset

class Vocab:
    def __init__(self, ids: Mapping[str, int]) -> None: ...
    @staticmethod
    def from_list(words: Sequence[str], special_tokens: Sequence[str] = [], special_first: bool = True) -> Vocab: ...
    @staticmethod
    def from_file(
        file_path: str | os.PathLike[str],
        delimiter: str = "",
        vocab_size: int = -1,
        special_tokens: Sequence[str] = [],
        special_first: bool = True,
    ) -> Vocab: ...
    def vocab(self) -> dict[str, int]: ...
    def __reduce__(self) -> tuple[Any, ...]: ...

class Vectors:
    """Unlike a `Vocab`, these do not pickle."""

    @staticmethod
    def from_file(file_path: str | os.PathLike[str], max_vectors: int = 0) -> Vectors: ...

class AddToken(sporeling.dataset.Transform):
    def __init__(self, token: str, begin: bool = True) -> None: ...

class BasicTokenizer(sporeling.dataset.Transform):
    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalize_form: sporeling.dataset.NormalizeForm = sporeling.dataset.NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None: ...

class BertTokenizer(sporeling.dataset.Transform):
    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalize_form: sporeling.dataset.NormalizeForm = sporeling.dataset.NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None: ...

class CaseFold(sporeling.dataset.Transform):
    def __init__(self) -> None: ...

class Lookup(sporeling.dataset.Transform):
    def __init__(
        self, vocab: Vocab, unknown_token: str | None = None, data_type: numpy.typing.DTypeLike = "int32"
    ) -> None: ...

class Ngram(sporeling.dataset.Transform):
    def __init__(
        self,
        ngrams: int | Sequence[int],
        left_pad: tuple[str, int] = ("", 0),
        right_pad: tuple[str, int] = ("", 0),
        separator: str = " ",
    ) -> None: ...

class NormalizeUTF8(sporeling.dataset.Transform):
    def __init__(
        self, normalize_form: sporeling.dataset.NormalizeForm = sporeling.dataset.NormalizeForm.NFKC
    ) -> None: ...

class RegexReplace(sporeling.dataset.Transform):
    def __init__(self, pattern: str, replace: str, replace_all: bool = True) -> None: ...

class RegexTokenizer(sporeling.dataset.Transform):
    def __init__(self, delim_pattern: str, keep_delim_pattern: str = "", with_offsets: bool = False) -> None: ...

class SlidingWindow(sporeling.dataset.Transform):
    def __init__(self, width: int, axis: int = 0) -> None: ...

class ToNumber(sporeling.dataset.Transform):
    def __init__(self, data_type: numpy.typing.DTypeLike) -> None: ...

class ToVectors(sporeling.dataset.Transform):
    def __init__(
        self, vectors: Vectors, unk_init: float | Sequence[float] = [], lower_case_backup: bool = False
    ) -> None: ...

class Truncate(sporeling.dataset.Transform):
    def __init__(self, max_seq_len: int) -> None: ...

class TruncateSequencePair(sporeling.dataset.Transform):
    def __init__(self, max_length: int) -> None: ...

class UnicodeCharTokenizer(sporeling.dataset.Transform):
    def __init__(self, with_offsets: bool = False) -> None: ...

class UnicodeScriptTokenizer(sporeling.dataset.Transform):
    def __init__(self, keep_whitespace: bool = False, with_offsets: bool = False) -> None: ...

class WhitespaceTokenizer(sporeling.dataset.Transform):
    def __init__(self, with_offsets: bool = False) -> None: ...

class WordpieceTokenizer(sporeling.dataset.Transform):
    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None: ...

class SentencePieceTokenizer(sporeling.dataset.Transform):
    def __init__(
        self, vocab_path: str | os.PathLike[str], out_type: sporeling.dataset.SPieceTokenizerOutType
    ) -> None: ...
