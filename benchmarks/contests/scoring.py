"""Scoring 400 distinct tweets with BERT base, once it is loaded"""

from functools import partial
from pathlib import Path

from contests.common import params, rate, timed, tweets, use_an_empty_cache

_TEXTS = 400


def _classifier() -> Path:
    """FinBERT's architecture. Its output layer is untrained, which costs the same."""
    if not (folder := Path("bert")).exists():
        import torch

        from tickertone.text.hub import find_model
        from tickertone.text.networks import load_pretrained

        torch.manual_seed(0)
        labels = dict(enumerate(["positive", "negative", "neutral"]))
        base = find_model("google-bert/bert-base-uncased")
        for part in load_pretrained(base, "AutoModelForSequenceClassification", id2label=labels)[:2]:
            part.save_pretrained(folder)
    return folder


def ours(precision: str) -> dict:
    from tickertone.text.scorers import load_classifier
    from tickertone.text.scoring import score_texts

    scorer = load_classifier(str(_classifier()), None, params().score.model_copy(update={"precision": precision}))
    use_an_empty_cache()
    figures = {"s to load": timed(lambda: scorer.reader), "in": scorer.reader.precision}
    return rate(_TEXTS, lambda texts: score_texts(texts, scorer)) | figures


def _in_order(texts: list[str], tokenizer, by_length: bool) -> list[str]:
    return sorted(texts, key=lambda text: len(tokenizer(text)["input_ids"])) if by_length else texts


def pipeline(batch: int, by_length: bool) -> dict:
    import transformers

    classify = transformers.pipeline("text-classification", str(_classifier()), top_k=None, batch_size=batch)
    tokens = sum(map(len, classify.tokenizer(tweets(_TEXTS))["input_ids"])) / _TEXTS
    return rate(_TEXTS, lambda texts: classify(_in_order(texts, classify.tokenizer, by_length))) | {"tokens": tokens}


def openvino(batch: int, by_length: bool) -> dict:
    """It picks bf16 where the processor has it, and keeps every core busy with a queue of requests."""
    import openvino as ov
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(_classifier())
    if not Path("bert.xml").exists():
        network = transformers.AutoModelForSequenceClassification.from_pretrained(_classifier(), return_dict=False)
        example = tokenizer(tweets(2), padding=True, return_tensors="pt", return_token_type_ids=False)
        ov.save_model(ov.convert_model(network, example_input=dict(example)), "bert.xml", compress_to_fp16=False)
    queue = ov.AsyncInferQueue(ov.compile_model("bert.xml", "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"}))

    def read(texts: list[str]) -> None:
        texts = _in_order(texts, tokenizer, by_length)
        for start in range(0, len(texts), batch):
            tokens = tokenizer(texts[start : start + batch], padding=True, return_tensors="np")
            queue.start_async([tokens["input_ids"], tokens["attention_mask"]])
        queue.wait_all()

    return rate(_TEXTS, read)


CONTESTANTS = {
    "transformers.pipeline, batch 1": partial(pipeline, 1, by_length=False),
    "transformers.pipeline, batch 32": partial(pipeline, 32, by_length=False),
    "transformers.pipeline, batch 16, sorted by length": partial(pipeline, 16, by_length=True),
    "OpenVINO, batch 32": partial(openvino, 32, by_length=False),
    "OpenVINO, batch 8, sorted by length": partial(openvino, 8, by_length=True),
    "tickertone, precision=fp32": partial(ours, "fp32"),
    "tickertone": partial(ours, "auto"),
}
