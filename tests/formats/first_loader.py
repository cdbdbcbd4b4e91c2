"""The loader that the manual of format 1 printed. It must go on reading two-layer populations."""

import json

import torch


def load(path):
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = bytearray(file.read())
    about = json.loads(header["__metadata__"]["content"])["result"]["population"]["networks"]

    def array(name):
        entry = header[f"result.population.{name}"]
        dtype = {"F32": torch.float32, "F64": torch.float64}[entry["dtype"]]
        return torch.frombuffer(data[slice(*entry["data_offsets"])], dtype=dtype).view(entry["shape"])

    layers = [array(f"networks.{name}") for name in ("w1", "b1", "w2", "b2", "w3", "b3")]
    projection = array("networks.projection") if "projection" in about else None

    def policy(member, seat, state):
        x = torch.tensor([value for name in about["tensors"] for value in getattr(state, name)(seat)])
        x = x if projection is None else x @ projection[seat]
        w1, b1, w2, b2, w3, b3 = (layer[member, seat] for layer in layers)
        legal = state.legal_actions(seat)
        logits = (((x @ w1 + b1).relu() @ w2 + b2).relu() @ w3 + b3)[0, legal]
        return dict(zip(legal, logits.softmax(0).tolist(), strict=True))

    return [array(f"exploitability.mixtures.{seat}") for seat in ("first", "second")], policy
