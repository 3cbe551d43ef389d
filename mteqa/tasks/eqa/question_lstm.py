"""The q-LSTM baseline: an answer from the words of the question alone."""

from __future__ import annotations

import math

import torch
from torch import nn

_WIDTH, _BATCH, _EPOCHS, _FEWEST_UPDATES = 64, 128, 6, 300
_PADDING, _UNSEEN = 0, 1


class _Reader(nn.Module):
    def __init__(self, words: int, answers: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, _WIDTH, padding_idx=_PADDING)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        self.answer = nn.Linear(_WIDTH, answers)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        last = ((tokens != _PADDING).sum(dim=1) - 1).clamp(min=0)
        states = self.lstm(self.embed(tokens))[0]
        scores: torch.Tensor = self.answer(states[torch.arange(len(tokens)), last])
        return scores


def fit_and_answer(
    known: list[tuple[str, ...]], answers: list[int], asked: list[tuple[str, ...]], seed: int
) -> list[int]:
    numbers = {word: at for at, word in enumerate(sorted({w for each in known for w in each}), 2)}

    def tokens(questions: list[tuple[str, ...]]) -> torch.Tensor:
        rows = [
            torch.tensor([numbers.get(w, _UNSEEN) for w in question or ("",)])
            for question in questions
        ]
        return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_PADDING)

    inputs, targets = tokens(known), torch.tensor(answers)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed % 2**63)
        reader = _Reader(len(numbers) + 2, max(answers) + 1)
        optimiser = torch.optim.Adam(reader.parameters(), 3e-3)
        for _ in range(max(_EPOCHS, _FEWEST_UPDATES // math.ceil(len(known) / _BATCH))):
            for rows in torch.split(torch.randperm(len(known)), _BATCH):
                optimiser.zero_grad()
                torch.autograd.backward(
                    nn.functional.cross_entropy(reader(inputs[rows]), targets[rows])
                )
                optimiser.step()
    with torch.no_grad():
        parts = torch.split(tokens(asked), 1024)
        return [int(each) for part in parts for each in reader(part).argmax(1)]
