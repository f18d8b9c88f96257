"""The text transforms against MindSpore's own, and BERT's against Hugging Face's."""

import random

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

TEXT = np.array(" Welcome  to Beijing, 北京欢迎您! Ça va?\u3000ﬁn [CLS] [unused12] \uff38")
WORDS = np.array(["my", "favorite", "book", "is", "dreamlike", "zzz"])
NUMBERS = np.arange(7, dtype=np.int32)
FORMS = ["NONE", "NFC", "NFKC", "NFD", "NFKD"]
SENTENCES = [
    "Hello, World! It's $3.50 (or 4€) — isn't it?",
    "Größe, Straße, İstanbul, naïve café, Ångström, ǅ, e\u0301",
    "ΟΔΟΣ Οδός. Привет, мир! Їжак",
    "我爱北京天安门。東京タワーへ行きました、ガギグ 𠀀𪜀",
    "안녕하세요 세계 مرحبا بالعالم، שָׁלוֹם",
    "नमस्ते दुनिया ภาษาไทยเขียนติดกันโดยไม่มีช่องว่างระหว่างคำเลยแม้แต่น้อย Tiếng Việt",
    "zero\u200bwidth soft\u00adhyphen\x07bell\ttab\u00a0space\u2028line \ufffd \ue000 😀👍🏽",
    "a[MASK]b [SEP] [mask] " + "x" * 100 + " " + "y" * 101,
]


def cases():
    yield "AddToken", ["<s>", True], "'<s>', True", [WORDS]
    yield "AddToken", ["</s>", False], "'</s>', False", [WORDS.reshape(2, 3)]
    yield "BasicTokenizer", [False, False, 0, True, True], "with_offsets=True", [TEXT]
    yield "BasicTokenizer", [False, True, 2, False, False], "False, True, NormalizeForm.NFKC, False", [TEXT]
    yield (
        "BasicTokenizer",
        [True, False, 0, False, False],
        "True, preserve_unused_token=False",
        [np.array("Ça VA, [SEP] Å")],
    )
    yield "CaseFold", [], "", [np.array(["Straße", "\uff21Σ"])]
    for number, form in enumerate(FORMS):
        yield "NormalizeUTF8", [number], f"NormalizeForm.{form}", [np.array(["ﬁ", "ḍ̇", "é2⁵"])]
    yield "Ngram", [[2, 3, 20], ["<", 5], [">", 1], "-"], "[2, 3, 20], ('<', 5), ('>', 1), '-'", [WORDS]
    for everywhere in (True, False):
        yield (
            "RegexReplace",
            [r"(\p{L})o", "<$1>", everywhere],
            rf"r'(\p{{L}})o', '<$1>', {everywhere}",
            [np.array("a fox took two")],
        )
    for kept in ("", r"\p{Han}"):
        yield "RegexTokenizer", [r"\s+|\p{Han}", kept, True], rf"r'\s+|\p{{Han}}', {kept!r}, True", [TEXT]
    for values in (WORDS, NUMBERS):
        yield "SlidingWindow", [3], "3", [values]
        yield "Truncate", [4], "4", [values]
    yield "SlidingWindow", [9], "9", [NUMBERS]
    yield "Truncate", [2], "2", [WORDS.reshape(2, 3)]
    for first, second, most in [(7, 7, 9), (7, 2, 6), (2, 7, 6), (3, 3, 9), (6, 7, 8)]:
        yield "TruncateSequencePair", [most], str(most), [NUMBERS[:first], NUMBERS[:second]]
    yield "ToNumber", [32], "mindspore.int8", [np.array(["-128", "+7", " 12", "30.0"])]
    yield "ToNumber", [43], "mindspore.float32", [np.array([["1e-3", "-2.5"]])]
    for text in (TEXT, np.array(" ")):
        yield "UnicodeCharTokenizer", [True], "True", [text]
        yield "WhitespaceTokenizer", [True], "True", [text]
    for keeps in (True, False):
        yield "UnicodeScriptTokenizer", [keeps, True], f"{keeps}, True", [TEXT]


@pytest.mark.parametrize(("name", "arguments", "spelt", "inputs"), list(cases()))
def test_agrees_with_mindspore(name, arguments, spelt, inputs, agree):
    agree(name, arguments, f"{name}({spelt})", *inputs)


def test_look_ups_agree_with_mindspore(agree, tmp_path):
    words = tmp_path / "vocab.txt"
    words.write_text("[UNK]\nmy\nfavor\n##ite\nbook\nis\ndream\n##like\nz\n")
    vocab = f"Vocab.from_file('{words}')"
    agree("Lookup", [words, "[UNK]", 35], f"Lookup({vocab}, '[UNK]', mindspore.int64)", WORDS)
    for unknown in ("[UNK]", ""):
        spelt = f"WordpieceTokenizer({vocab}, '##', 100, '{unknown}', %s)"
        agree("WordpieceTokenizer", [words, "##", 100, unknown, False], spelt % False, WORDS)
        # For a word that fails after its first piece, MindSpore gives more offsets than tokens.
        agree("WordpieceTokenizer", [words, "##", 100, unknown, True], spelt % True, np.append(WORDS[:-1], "qq"))
    table = tmp_path / "vectors.txt"
    table.write_text("2 3\nmy 1 2 3.5\nbook -1 0 1e-2\n")
    for tokens in (np.array(["MY", "book", "zzz"]), np.array("my")):
        agree(
            "ToVectors",
            [table, [7, 8, 9], True],
            f"ToVectors(Vectors.from_file('{table}'), [7., 8., 9.], True)",
            tokens,
        )


@pytest.mark.parametrize("model_type", range(4))
def test_mindspore_reads_our_sentence_pieces_alike(model_type, ours, agree, tmp_path):
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdéf", k=4)) for _ in range(60)]
    (tmp_path / "text").write_text("\n".join(" ".join(draw.choices(words, k=6)) for _ in range(200)))
    ours("TrainSentencePiece", [[tmp_path / "text"], 10 if model_type == 2 else 30, model_type, tmp_path])
    model = tmp_path / "ours.model"
    for number, output in enumerate(["STRING", "INT"]):
        spelt = f"SentencePieceTokenizer('{model}', SPieceTokenizerOutType.{output})"
        agree("SentencePieceTokenizer", [model, number], spelt, np.array(f"{words[0]} fade {words[1]}?"))


@pytest.mark.parametrize(("model", "lowers"), [("bert-base-multilingual-cased", False), ("bert-base-uncased", True)])
def test_bert_gives_hugging_faces_ids(model, lowers, ours):
    vocab, description = (hf_hub_download(f"google-bert/{model}", name) for name in ("vocab.txt", "tokenizer.json"))
    draw = random.Random(2)
    text = " ".join([*SENTENCES, "".join(draw.choices("".join(SENTENCES[:-1]), k=3000))])
    [tokens] = ours("BertTokenizer", [vocab, "##", 100, "[UNK]", lowers], np.array(text))
    [ids] = ours("Lookup", [vocab, "[UNK]", 34], tokens)
    assert ids.tolist() == list(Tokenizer.from_file(description).compile().encode_batch([text])[0].ids[1:-1])


@pytest.mark.parametrize(
    ("name", "arguments", "value", "message"),
    [
        ("ToNumber", [32], "128", "out of the range of int8"),
        ("ToNumber", [37], "-1", "not a number of type uint8"),
        ("ToNumber", [43], "1e39", "out of the range of float32"),
        ("ToNumber", [43], "1,5", "not a number"),
        ("RegexReplace", ["(", "", True], "a", "U_REGEX_MISMATCHED_PAREN"),
        ("WhitespaceTokenizer", [False], ["a", "b"], "must be one string"),
        ("CaseFold", [], 1.0, "must hold strings"),
        ("SentencePieceTokenizer", [__file__, 0], "a", "no SentencePiece model"),
    ],
)
def test_says_what_is_wrong(name, arguments, value, message, ours):
    with pytest.raises(ValueError, match=message):
        ours(name, arguments, np.array(value))
