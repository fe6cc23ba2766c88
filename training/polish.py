"""The last stages: the model draws several answers to a request, and moves towards the better ones.

Likelihood only shows it real pages, never its own mistakes. The loss here is least for the polished model's
probability of a page being the first model's times exp(reward), so it cannot drift far. Real pages only
hold the rest of the model where it was: learning from them again would pull the drills back.
"""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from odl_sdk import _core
from odl_sdk.compiler import Compiler
from odl_sdk.constraints import parse
from odl_sdk.engines.loading import Engines, load_engines
from odl_sdk.evaluation.boxes import Boxes, Floats
from odl_sdk.evaluation.tasks import request_for
from odl_sdk.model_folder import read_config
from odl_sdk.pages import Page
from odl_sdk.training.batches import to_batch
from odl_sdk.training.checkpoint import save_network
from odl_sdk.training.loop import Schedule, join_processes, moved_to
from odl_sdk.training.network import Network, Tables
from odl_sdk.training.rewards import Critic, typicality
from odl_sdk.training.sheet import Rng

ANSWERS = 12  # to each request
POSITIONS_A_REQUEST = 8  # of the schedule's real pages
ENGINE_STEPS = 4  # between copies of the weights to draw with
CRITIC_USES, CRITIC_PAGES = 25, 4200
# Pages of the first model that join the true one as references. Sizes say so much about a page that the true
# one is the best guide to them; categories say little.
REFERENCES = {"categories": 15, "sizes": 0}
ANCHOR = 10  # the weight of a change in what the model makes of real pages


@dataclass(frozen=True)
class Drill:
    """A task to practise on some trimmed pages: its share of the steps, and the weights of its rewards."""

    pages: Sequence[Page]
    task: str
    share: float
    realism: float
    typicality: float


@dataclass(frozen=True)
class Answer:
    request: _core.Request
    elements: list[int]
    categories: list[int]
    edges: Floats  # in the page's unit
    boxes: Boxes


class Polish:
    """An objective for `loop.fit`."""

    def __init__(self, start: Network, drills: Sequence[Drill], schedule: Schedule) -> None:
        self._start, self._drills = copy.deepcopy(start).eval(), [drill for drill in drills if drill.pages]
        self._compiler, self._names = Compiler(start.config), np.array(start.config.categories)
        self._check_every = schedule.check_every
        self._requests = max(schedule.positions // POSITIONS_A_REQUEST // join_processes()[2], 1)
        self._first_engines = _engines_of(start)
        self._references: dict[tuple[int, int], Floats] = {}
        self._critics: dict[int, Critic] = {}
        self._uses: Counter[int] = Counter()

    def __call__(self, network: Network, real: Tables, step: int, rng: Rng) -> torch.Tensor:
        since_check = step % self._check_every  # a check renews engines and critics, so a run resumes exactly
        if since_check % ENGINE_STEPS == 0:
            self._engines = _engines_of(network)
        if since_check == 0:
            self._uses.clear()
        shares = np.array([drill.share for drill in self._drills])
        answers, rewards = self._extremes(int(rng.choice(len(shares), p=shares / shares.sum())), rng)

        examples = _core.Examples(len(self._names), len(network.config.doc_types))
        for answer in answers:
            examples.add(answer.request, answer.elements, answer.categories, answer.edges)
        drawn = moved_to(to_batch(examples), real["picks"].device)
        gains = _by_page(self._gains(network, drawn), drawn)
        worst, best = (gains - torch.from_numpy(rewards).to(gains)).view(-1, 2).T
        drift = self._gains(network, real).square().sum()
        loss: torch.Tensor = ((best - worst).square().sum() + ANCHOR * drift) / 2 / len(drawn["picks"])
        return loss

    def _gains(self, network: Network, batch: Tables) -> torch.Tensor:
        """By how many nats each step has become likelier since the start."""
        with torch.no_grad():
            before = self._start.to(batch["picks"].device)(batch)
        network.eval()  # dropout's noise would count as a change
        gains: torch.Tensor = (before - network(batch)).sum(0)
        network.train()
        return gains

    def _extremes(self, index: int, rng: Rng) -> tuple[list[Answer], Floats]:
        """The worst and the best answer to each of some requests of a drill, and their rewards."""
        drill = self._drills[index]
        places = rng.integers(len(drill.pages), size=self._requests).tolist()
        groups = self._draw(self._engines, [drill.pages[i] for i in places], drill.task, ANSWERS, rng)
        odds = self._critic(index, rng).realism([answer.boxes for group in groups for answer in group], rng)
        rewards = drill.realism * odds.reshape(len(groups), -1)
        if drill.typicality:
            rewards += drill.typicality * np.array(
                [
                    typicality(_edges(group), self._references_for(index, place), group[0].boxes.multiset)
                    for group, place in zip(groups, places, strict=True)
                ]
            )
        kept = rewards.argsort(1)[:, [0, -1]]
        answers = [group[k] for group, ends in zip(groups, kept, strict=True) for k in ends]
        return answers, np.take_along_axis(rewards, kept, 1).ravel()

    def _references_for(self, index: int, place: int) -> Floats:
        if (index, place) not in self._references:
            drill, rng = self._drills[index], np.random.default_rng(place)
            page, count = drill.pages[place], REFERENCES[drill.task]
            drawn = self._draw(self._first_engines, [page], drill.task, count, rng, 1.0)[0] if count else []
            pages = [Boxes.of(page), *(answer.boxes for answer in drawn)]
            self._references[index, place] = Boxes.stack(pages).edges
        return self._references[index, place]

    def _critic(self, index: int, rng: Rng) -> Critic:
        """The drill's critic. One that has been used often is of a model that has moved on."""
        if self._uses[index] % CRITIC_USES == 0:
            drill = self._drills[index]
            pages = [drill.pages[i] for i in rng.permutation(len(drill.pages))[:CRITIC_PAGES]]
            drawn = [answer.boxes for (answer,) in self._draw(self._engines, pages, drill.task, 1, rng)]
            self._critics[index] = Critic(drawn, list(map(Boxes.of, pages)), rng)
        self._uses[index] += 1
        return self._critics[index]

    def _draw(
        self,
        engines: Engines,
        pages: Sequence[Page],
        task: str,
        each: int,
        rng: Rng,
        temperature: float | None = None,
    ) -> list[list[Answer]]:
        """A model's own answers, with no masks or repair, to a request made from each page."""
        requests = [
            self._compiler.compile(parse(request, seed=int(seed), temperature=temperature))
            for request in [request_for(page, task, rng) for page in pages]
            for seed in rng.integers(2**53, size=each)
        ]
        batch = _core.Batch(requests, False)
        batch.work(engines.make(), engines.rows)
        answers = []
        for index, request in enumerate(requests):
            page, rows = pages[index // each], np.array(batch.outcome(index))
            elements, categories = rows[:, :2].T.astype(int)
            edges = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:]])
            order = self._names[categories].argsort()
            boxes = Boxes(self._names[categories[order]], edges[order] / ([page.width, page.height] * 2))
            answers.append(Answer(request, elements.tolist(), categories.tolist(), edges, boxes))
        return [answers[start : start + each] for start in range(0, len(answers), each)]


def _engines_of(network: Network) -> Engines:
    with TemporaryDirectory() as folder:
        save_network(network, Path(folder))
        return load_engines(Path(folder), read_config(Path(folder)), "cpu")


def _edges(answers: Sequence[Answer]) -> Floats:
    return np.array([answer.boxes.edges for answer in answers])


def _by_page(steps: torch.Tensor, batch: Tables) -> torch.Tensor:
    lengths = batch["lengths"][:, 1]
    return steps.new_zeros(len(lengths)).index_add(0, torch.repeat_interleave(lengths), steps)
