"""GEPA on the pools of scripts/bench/search/pool.ts. Reads a job from stdin, and prints what each setting returns."""

import json
import math
import random
import sys

import gepa


class Mutations:
    """Each mutation is a component of the candidate, so that GEPA can merge them. A task is its number."""

    def __init__(self, pool, overlap, seed):
        self.ease, self.mutations, self.overlap = pool["ease"], pool["mutations"], overlap
        self.dice, self.proposals = random.Random(seed), 0

    def evaluate(self, batch, candidate, capture_traces=False):
        numbers = parts(candidate)
        taken = [self.mutations[number] for number in numbers]
        good = [it["shifts"] for it in taken if it["isGood"]]
        others = [it["shifts"] for it in taken if not it["isGood"]]
        cost = sum(self.mutations[a]["costs"][b] for a in numbers for b in numbers if b <= a)
        shrink = 1 + self.overlap * max(0, len(good) - 1)

        def score(task):
            shift = sum(it[task] for it in good) / shrink + sum(it[task] for it in others)
            return float(self.dice.random() < 1 / (1 + math.exp(cost - shift - self.ease[task])))

        scores = [score(task) for task in batch]
        return gepa.EvaluationBatch(scores, scores, scores if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {name: [{}] for name in components_to_update}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        """The pool in turn, and then again: each mutation that the parent lacks."""
        for _ in candidate:
            name = str(self.proposals % len(candidate))
            self.proposals += 1
            if candidate[name] == "off":
                return {name: "on"}
        return {name: "off"}


class Quiet:
    def log(self, message):
        pass


def parts(candidate):
    return [int(name) for name, text in candidate.items() if text == "on"]


def search(job, pool, seed, validation, minibatch, parent, merge):
    tasks = list(range(job["tasks"]))
    result = gepa.optimize(
        {str(number): "off" for number in range(len(pool["mutations"]))},
        trainset=tasks,
        valset=tasks[-validation:],
        adapter=Mutations(pool, job["overlap"], seed),
        module_selector="all",
        reflection_minibatch_size=minibatch,
        candidate_selection_strategy=parent,
        use_merge=merge,
        max_merge_invocations=job["rollouts"],
        max_metric_calls=job["rollouts"],
        track_best_outputs=False,
        logger=Quiet(),
        seed=seed,
    )
    return {"parts": parts(result.best_candidate), "rollouts": result.total_metric_calls}


job = json.load(sys.stdin)
pools = list(enumerate(job["pools"]))
json.dump([[search(job, pool, seed, **setting) for seed, pool in pools] for setting in job["settings"]], sys.stdout)
