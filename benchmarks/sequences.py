"""The transformer under predictive coding, its memory, and the hybrid; each beside its controls.

python benchmarks/sequences.py [training] [cosine] [memory] [hybrid]
"""

import itertools
import random
import sys
from pydoc_data.topics import topics

import numpy as np
import torch
from chemistry import LAWS, one_step, random_form
from common import header, row, timed
from updates import Compared

from indicant.forms import parse
from indicant.learners.sequence import Hybrid, SequenceModel
from indicant.learners.sequence.edits import Edit, tokens_of
from indicant.rewrite.demonstration.rewriting import single_steps
from indicant.runtime.devices import one_thread


def cross_entropy(model, sequences):
    number = {token: i for i, token in enumerate(model.vocabulary)}
    tables = zip(model.probabilities(sequences), sequences, strict=True)
    return -np.log([table[i, number[token]] for table, tokens in tables for i, token in enumerate(tokens)]).mean()


def plain_torch(model, texts, steps):
    """Only for its time: the same network under torch's own backpropagation and Adam."""
    layers = [(layer.function, [w.requires_grad_() for w in layer.weights()]) for layer in model.network.layers]
    optimiser = torch.optim.Adam([w for _, weights in layers for w in weights], 0.006)
    rows = torch.tensor([model._numbered(text) for text in texts])
    with one_thread(with_torch=True), timed() as training:
        for _ in range(steps):
            batch = rows[torch.randint(len(rows), (16,))]
            states = batch[:, :-1]
            for function, weights in layers:
                states = function(states, *weights)
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(states, batch[:, 1:].ravel()).backward()
            optimiser.step()
    return training.cpu


def manual():
    """Python's own reference manual, and its pieces of 48 characters."""
    text = " ".join(" ".join(topics.values()).split())
    return text, list(dict.fromkeys(text[i : i + 48] for i in range(0, len(text) - 48, 48)))


def training(first):
    text, texts = manual()
    taught, held, figures = texts[:-300], texts[-300:], {}
    for seed in range(first, first + 3):
        for name in ("backpropagation", "predictive coding", "no feedback"):
            options = {"backend": "adam"} if name == "backpropagation" else {}
            model = SequenceModel(sorted(set(text)), memory=False, seed=seed, **options)
            for layer in model.network.layers if name == "no feedback" else ():
                layer.feedback = lambda error, layer=layer: np.zeros(layer._inputs.shape, np.float32)
            with timed() as run:
                model.learn(taught, 150)
            seconds = plain_torch(SequenceModel(sorted(set(text))), taught, 150) if options else run.cpu
            figures.setdefault(name, []).append((cross_entropy(model, held), seconds))
    header("150 steps, 3 seeds", "held-out loss", "over backpropagation's", "CPU s", "over backpropagation's")
    base = np.mean(figures["backpropagation"], 0)
    for name, runs in figures.items():
        loss, seconds = np.mean(runs, 0)
        row(name, loss, loss / base[0], seconds, seconds / base[1])


def cosine(first):
    text, texts = manual()
    backend = Compared(relaxation=0.003)  # SequenceModel's own setting
    for seed in range(first, first + 3):
        SequenceModel(sorted(set(text)), memory=False, backend=backend, seed=seed).learn(texts[:-300], 150)
    header("cosine with backpropagation", "median", "1st percentile", "least")
    row("each of 150 steps, 3 seeds", *backend.summary())


def remembered(seed):
    """A fact is `first last relation object .`, and is always met after other, random sentences."""
    generator = random.Random(seed)
    words = [[f"{kind}{i}" for i in range(n)] for kind, n in (("first", 15), ("last", 15), ("is", 4), ("thing", 25))]
    facts = [
        [*cue, generator.choice(words[3]), "."] for cue in generator.sample(list(itertools.product(*words[:3])), 150)
    ]
    old, new = facts[:100], facts[100:]

    def setting(least=0, most=2):
        return [word for fact in generator.sample(old, generator.randint(least, most)) for word in fact]

    def recall(some):
        return 100 * np.mean([model.predict(setting() + fact[:3]) == fact[3] for fact in some])

    model = SequenceModel([".", *itertools.chain(*words)], seed=seed)
    corpus, showings = [setting(4, 4) for _ in range(3000)], []
    model.learn(corpus, 500)
    held = [setting(4, 4) for _ in range(100)]
    figures = [recall(new), recall(old), cross_entropy(model, held)]
    for fact in new:
        model.observe(fact, prompt=(prompt := setting()))
        showings.append(prompt + fact)
    figures += [recall(new), recall(old), cross_entropy(model, held)]
    model.memory = None
    figures += [recall(new), recall(old), cross_entropy(model, held)]
    followers = {}  # the rival: what last followed each three tokens, in the same corpus and showings
    for tokens in corpus + showings:
        followers.update((tuple(tokens[i - 3 : i]), tokens[i]) for i in range(3, len(tokens)))
    return [
        *figures,
        *(100 * np.mean([followers.get(tuple(f[:3])) == f[3] for f in some]) for some in (new, old)),
        np.nan,
    ]


def memory(first):
    runs = np.reshape([remembered(seed) for seed in range(first, first + 5)], (5, 4, 3))
    header("5 seeds: mean (least)", "50 new facts, %", "100 old facts, %", "loss on the old corpus")
    names = "before", "shown once", "shown once, without the memory", "a dictionary on the last three tokens"
    for name, figures in zip(names, runs.swapaxes(0, 1), strict=True):
        row(name, *(f"{f.mean():.1f} ({f.min():.0f})" for f in figures.T[:2]), figures[:, 2].mean())


# Steps that hold only for these names, so that no sound law gives them. They go before any law.
CUSTOMS = [Edit(parse(old), parse(new)) for old, new in (("(p q)", "r"), ("(s) t", "u"), ("((v) w)", "(x)"))]
KINDS = ("a law applies", "a custom applies", "both apply")


def example(generator, kind, size):
    """A form that leaves no choice of step, and its next form."""
    laws = LAWS[:2] + LAWS[4:5]
    while True:
        form = one_step(generator, generator.choice(laws), 2).before if kind != KINDS[1] else parse("")
        form |= generator.choice(CUSTOMS).gone if kind != KINDS[0] else parse("")
        while len(tokens_of(form)) < size[0]:
            form = (~form if generator.random() < 0.5 else form) | random_form(generator, generator.randint(1, 3))
        by_law = set(single_steps(form, laws))
        by_custom = {custom.applied(form) for custom in CUSTOMS} - {None}
        if (len(by_law), len(by_custom)) == (kind != KINDS[1], kind != KINDS[0]) and len(tokens_of(form)) <= size[1]:
            return form, (by_custom or by_law).pop()


def hybrid(seed):
    generator = random.Random(seed)
    kinds = generator.choices(KINDS, (3, 1, 1), k=4000)
    with timed() as learning:
        learner = Hybrid(seed=seed).fit([example(generator, kind, (generator.randint(6, 18), 20)) for kind in kinds])
    header("next form right, % of 100", "the model", "the laws", "the hybrid")
    for (name, size), kind in itertools.product((("as trained", (10, 20)), ("longer", (40, 60))), KINDS):
        right = np.zeros(3, int)
        for form, after in (example(generator, kind, size) for _ in range(100)):
            proposals = learner.proposals(form)
            alone = [max((p for p in proposals if p[i]), key=lambda p, i=i: p[i], default=None) for i in (1, 2)]
            right += [chosen is not None and chosen.form is after for chosen in (*alone, learner.choose(proposals))]
        row(f"{name}, {size[0]} to {size[1]} tokens: {kind}", *right.tolist())
    print(f"\n{len(learner.induction.laws)} laws; trust {learner.trust.round(1)}; {learning.cpu:.0f} s to learn")


if __name__ == "__main__":
    print(f"seeds from {(first := random.SystemRandom().randrange(1000, 10**6))}")
    for part in sys.argv[1:] or ("training", "cosine", "memory", "hybrid"):
        with timed() as whole:
            globals()[part](first)
        print(f"\n{part} took {whole.wall:.0f} s")
