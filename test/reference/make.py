"""Writes the values that the tests expect of scikit-learn, SciPy and PyTorch.

    pip install scikit-learn torch torchvision
    python test/reference/make.py

The inputs come from core/random.ts's generator, so the tests rebuild them from the same seeds.
"""
import hashlib, json, pathlib

import numpy as np, scipy.stats, torch, torchvision
from sklearn import decomposition, linear_model, metrics, pipeline, preprocessing


def scramble(x):
    x = (x ^ (x >> 16)) * np.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * np.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


def uniform(seed, *shape):
    state = np.zeros(1, np.uint32)
    for character in seed:
        state = scramble(state + np.uint32(ord(character)))
    steps = np.arange(1, np.prod(shape) + 1, dtype=np.uint32)
    return (scramble(state + steps * np.uint32(0x9E3779B9)) / 2**32).reshape(shape)


def scikit():
    x = (uniform("rows", 300, 5) * [1, 10, 100, 0.1, 1]).astype(np.float32).astype(float)
    y = x[:, 0] - x[:, 1] / 10 + x[:, 2] / 200 + uniform("noise", 300) > 0.9
    tied = np.floor(8 * x[:, 0]) - 4
    fits = {}
    for penalty in (1, 100):
        regression = linear_model.LogisticRegression(C=1 / penalty, tol=1e-12)
        model = pipeline.make_pipeline(preprocessing.StandardScaler(), regression).fit(x, y)
        fits[penalty] = model.decision_function(x[:8]).tolist()
    p, q = x[:20, 1], x[:20, 2]
    truth, chances = uniform("truth", 300, 18) < 0.3, uniform("chances", 300, 18)
    guesses = (chances + 0.3 * truth) / 1.3 >= 0.5
    mccs = [metrics.matthews_corrcoef(truth[:, i], guesses[:, i]) for i in range(18)]
    labels = {"macro_mcc": np.mean(mccs), "micro_mcc": metrics.matthews_corrcoef(truth.ravel(), guesses.ravel())}
    for average in ("macro", "micro"):
        scores = metrics.precision_recall_fscore_support(truth, guesses, average=average)
        labels |= {f"{average}_{name}": score for name, score in zip(("precision", "recall", "f1"), scores)}
    return {
        "scores": {
            "accuracy": metrics.accuracy_score(y, tied > 0),
            "precision": metrics.precision_score(y, tied > 0),
            "recall": metrics.recall_score(y, tied > 0),
            "f1": metrics.f1_score(y, tied > 0),
            "roc_auc": metrics.roc_auc_score(y, tied),
            "mcc": metrics.matthews_corrcoef(y, tied > 0),
        },
        "labels": labels,
        "averagePrecision": metrics.average_precision_score(y, tied),
        "spearman": scipy.stats.spearmanr(tied, x[:, 1]).statistic,
        "quantile": np.quantile(x[:, 2], 0.1),
        "logits": fits,
        "calinskiHarabasz": metrics.calinski_harabasz_score(x, tied),
        "principal": np.abs(decomposition.PCA(2).fit_transform(x)[:3]).ravel().tolist(),
        "entropy": scipy.stats.entropy(p, base=2),
        "divergence": scipy.stats.entropy(p, q, base=2),
        "cosine": metrics.pairwise.cosine_similarity([p], [q]).item(),
    }


def seeded_tensor(name, shape):
    values = uniform(name, *shape) - 0.5
    if len(shape) > 1:
        return values * np.sqrt(12 / np.prod(shape[1:]))
    return values / 2 + name.endswith(("weight", "running_var"))


def resnet(name):
    trunk = getattr(torchvision.models, name)()
    width, trunk.fc = trunk.fc.in_features, torch.nn.Identity()
    tensors = {key: value for key, value in trunk.state_dict().items() if value.dim() > 0}
    for key, value in tensors.items():
        value.copy_(torch.tensor(seeded_tensor(key, value.shape)))
    heads = {"embedding": torch.nn.Linear(width, 8), "labels": torch.nn.Linear(8, 18)}
    for key, head in heads.items():
        head.weight.data.copy_(torch.tensor(uniform(key, *head.weight.shape[::-1]).T - 0.5) / 16)
        head.bias.data.zero_()
    encoder = torch.nn.Sequential(trunk, heads["embedding"], torch.nn.SELU())

    pixels = np.floor(256 * uniform("pixels", 2, 224, 224, 4))[..., :3] / 255
    pixels = (pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    images = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)
    listing = "\n".join(sorted(f"{key} {','.join(map(str, value.shape))}" for key, value in tensors.items()))
    result = {
        "tensors": hashlib.sha256(listing.encode()).hexdigest(),
        "vector": encoder.eval()(images[:1])[0].tolist(),
    }
    if name == "resnet18":
        network = torch.nn.Sequential(encoder, heads["labels"]).train()
        adam = torch.optim.Adam(network.parameters(), 0.001)
        truth = torch.zeros(2, 18)
        truth[:, [0, 11]] = 1  # An empty window has only building_less and road_less.
        result["losses"] = []
        for _ in range(3):
            adam.zero_grad()
            loss = torch.nn.functional.multilabel_soft_margin_loss(network(images), truth)
            loss.backward()
            adam.step()
            result["losses"].append(loss.item())
    return result


here = pathlib.Path(__file__).parent
(here / "scikit.json").write_text(json.dumps(scikit()))
(here / "pytorch.json").write_text(json.dumps({f"resnet{depth}": resnet(f"resnet{depth}") for depth in (18, 50, 101, 152)}))
