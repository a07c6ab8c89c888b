"""Run by the peers' interpreter: one library's predictions for a split, and its seconds."""

import sys
import time
from typing import Any

import numpy as np
from scipy import sparse

RANK = 10


def surprise_svd(data: Any, implicit: bool) -> Any:
    import pandas as pd
    import surprise

    frame = pd.DataFrame({"u": data["rows"], "i": data["cols"], "r": data["values"]})
    reader = surprise.Reader(rating_scale=(frame["r"].min(), frame["r"].max()))
    model = (surprise.SVDpp if implicit else surprise.SVD)(random_state=0)
    model.fit(surprise.Dataset.load_from_df(frame, reader).build_full_trainset())
    pairs = zip(data["test_rows"].tolist(), data["test_cols"].tolist(), strict=True)
    return [model.predict(user, item).est for user, item in pairs]


def cmfrec_als(data: Any, implicit: bool) -> Any:
    from cmfrec import CMF

    matrix = sparse.coo_matrix((data["values"], (data["rows"], data["cols"])), tuple(data["shape"]))
    model = CMF(add_implicit_features=implicit).fit(matrix)
    return model.predict(data["test_rows"], data["test_cols"])


def myfm_fit(data: Any, variational: bool) -> Any:
    import myfm

    def one_hot(rows: Any, cols: Any) -> Any:
        places = np.column_stack([rows, data["shape"][0] + cols]).ravel()
        offsets = np.arange(0, len(places) + 1, 2)
        return sparse.csr_matrix(
            (np.ones(len(places)), places, offsets), (len(rows), data["shape"].sum())
        )

    kind = myfm.VariationalFMRegressor if variational else myfm.MyFMRegressor
    model = kind(rank=RANK, random_seed=0)
    sweeps, groups = 50 if variational else 200, data["shape"].tolist()
    model.fit(
        one_hot(data["rows"], data["cols"]), data["values"], n_iter=sweeps, group_shapes=groups
    )
    return model.predict(one_hot(data["test_rows"], data["test_cols"]))


def smurff_gibbs(data: Any) -> Any:
    import smurff

    mean, shape, pairs = (
        data["values"].mean(),
        tuple(data["shape"]),
        (data["test_rows"], data["test_cols"]),
    )
    train = sparse.coo_matrix((data["values"] - mean, (data["rows"], data["cols"])), shape)
    session = smurff.TrainSession(
        ["normal", "normal"], RANK, burnin=20, nsamples=180, seed=1, verbose=0
    )
    test = sparse.coo_matrix((np.ones(len(pairs[0])), pairs), shape)
    session.addTrainAndTest(train, test, smurff.AdaptiveNoise())
    found = {tuple(each.coords): each.pred_avg for each in session.run()}
    return [mean + found[pair] for pair in zip(*(side.tolist() for side in pairs), strict=True)]


PEERS: dict[str, Any] = {
    "Surprise SVD": lambda data: surprise_svd(data, False),
    "Surprise SVD++": lambda data: surprise_svd(data, True),
    "cmfrec": lambda data: cmfrec_als(data, False),
    "cmfrec, implicit features": lambda data: cmfrec_als(data, True),
    "myFM VB": lambda data: myfm_fit(data, True),
    "myFM Gibbs": lambda data: myfm_fit(data, False),
    "SMURFF": smurff_gibbs,
}


def main(source: str, target: str) -> None:
    data = dict(np.load(source))
    fit, seconds = PEERS[str(data["peer"])], np.inf
    for _ in range(int(data["repeats"])):  # the first also pays for the imports
        started = time.perf_counter()
        predictions = fit(data)
        seconds = min(seconds, time.perf_counter() - started)
    np.savez(target, predictions=predictions, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
