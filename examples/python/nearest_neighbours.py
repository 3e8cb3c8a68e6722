"""The ten documents most like each one, by TF-IDF. The table of all similarities is never built."""

import numpy as np

import tenuis as tn

COUNT = 10
nearest = tn.compile(f"""
    rarity[w] = log((1 + documents) / (1 + sum(d: counts[d,w] > 0))) + 1
    weight[d,w] = counts[d,w] * rarity[w]
    length[d] = sqrt(sum(w: weight[d,w] ** 2))
    unit[d,w] = weight[d,w] / length[d]
    alike[d,e] = top(e: keep(d != e, sum(w: unit[d,w] * unit[e,w])), {COUNT})
""")


def corpus(documents: int, words: int) -> tn.Tensor:
    """How often each document has each word. It has 30 in all, and some words are common."""
    document = np.repeat(np.arange(documents), 30)
    word = (words * np.random.default_rng(1).random(document.size) ** 2).astype(int)
    return tn.from_coords([document, word], 1.0, (documents, words))


def neighbours(counts: tn.Tensor) -> tn.Tensor:
    alike: tn.Tensor = nearest(counts=counts, documents=counts.shape[0])
    return alike


def main() -> None:
    counts = corpus(500, 2_000)
    alike = neighbours(counts).to_numpy()

    table = counts.to_numpy()
    weight = table * (np.log((1 + len(table)) / (1 + np.count_nonzero(table, axis=0))) + 1)
    unit = weight / np.linalg.norm(weight, axis=1, keepdims=True)
    cosine = unit @ unit.T - np.eye(len(unit))
    np.testing.assert_allclose(alike, np.where(cosine >= np.sort(cosine)[:, [-COUNT]], cosine, 0))
    print("the first document is most like", np.argsort(alike[0])[::-1][:COUNT])


if __name__ == "__main__":
    main()
