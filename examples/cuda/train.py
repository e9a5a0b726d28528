"""A training loop with NVTX ranges.

    gpulap record --frame-mark step -- python3 train.py
"""
import contextlib
from typing import Iterator

import torch  # type: ignore


@contextlib.contextmanager
def scope(name: str) -> Iterator[None]:
    """A started range covers all threads. A pushed one would miss the backward pass, which has a thread of its own."""
    started = torch.cuda.nvtx.range_start(name)
    try:
        yield
    finally:
        torch.cuda.nvtx.range_end(started)


def main() -> None:
    layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(32, 128, 512, device="cuda")
    for _ in range(50):
        with scope("step"):
            with scope("forward"):
                loss = model(batch).square().mean()
            with scope("backward"):
                loss.backward()
            with scope("optimizer"):
                optimizer.step()
                optimizer.zero_grad()


if __name__ == "__main__":
    main()
