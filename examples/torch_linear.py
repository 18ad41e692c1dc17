#!/usr/bin/env python3
"""Speeds up a PyTorch model's float Linear layers with math="split", at float's accuracy. Needs a GPU."""

import copy
import sys
import time
from typing import Any

import gblas
import torch
from torch import Tensor, nn


class SplitProduct(torch.autograd.Function):
    """x @ weight.T + bias. gblas records no gradients, so this supplies them."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(x, weight)
        return gblas.matmul(x, weight.T, bias=bias, math="split")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        needs_x, needs_weight, needs_bias = context.needs_input_grad
        rows = gradient.reshape(-1, gradient.shape[-1])
        return (
            gblas.matmul(gradient, weight, math="split") if needs_x else None,
            gblas.matmul(rows.T, x.reshape(-1, x.shape[-1]), math="split") if needs_weight else None,
            rows.sum(0) if needs_bias else None,
        )


class SplitLinear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = SplitProduct.apply(x, self.weight, self.bias)
        return result


def use_split(model: nn.Module) -> nn.Module:
    """Changes the model's Linear layers in place. They keep their parameters."""
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = SplitLinear
    return model


def training_step(model: nn.Module, x: Tensor) -> Tensor:
    """Returns the first layer's gradient, which has been through every product."""
    model.zero_grad()
    model(x).square().mean().backward()
    gradient = next(model.parameters()).grad
    assert gradient is not None
    return gradient


def milliseconds_per_step(model: nn.Module, x: Tensor, steps: int = 10) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        training_step(model, x)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / steps * 1e3


def main() -> int:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA GPU.")
    torch.manual_seed(1)
    plain = nn.Sequential(nn.Linear(4096, 8192), nn.GELU(), nn.Linear(8192, 4096)).cuda()
    x = torch.randn(8, 1024, 4096, device="cuda")
    exact = training_step(copy.deepcopy(plain).double(), x.double())

    print(f"A training step on {gblas.device_name(x)}:")
    errors = []
    for name, model in ("PyTorch", plain), ("gblas", use_split(copy.deepcopy(plain))):
        errors.append(float((training_step(model, x) - exact).norm() / exact.norm()))
        print(f"{name:>8}: {milliseconds_per_step(model, x):5.1f} ms, with an error of {errors[-1]:.1e}")
    return 0 if errors[1] <= 2 * errors[0] else 1


if __name__ == "__main__":
    sys.exit(main())
