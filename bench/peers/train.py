"""Trains esle's encoders in PyTorch, on a batch that is already on the device. Prints windows a second.

    python train.py compact|resnet18 BATCH SECONDS
"""
import sys
import time

import torch
import torchvision
from torch import nn

LAYERS, LABELS, MEASURES = 31, 18, 87


class Compact(nn.Module):
    def __init__(self):
        super().__init__()
        shapes = [(LAYERS, 32, 2), (32, 48, 3), (48, 96, 3), (96, 96, 3)]
        convolutions = [nn.Conv2d(a, b, size, 2, (size - 1) // 2) for a, b, size in shapes]
        self.maps = nn.Sequential(*[part for each in convolutions for part in (each, nn.ReLU(True))])
        self.head = nn.Sequential(
            nn.Linear(2 * 96 + 4 * LAYERS, 256), nn.ReLU(), nn.Linear(256, 64), nn.Linear(64, LABELS + MEASURES)
        )

    def forward(self, images, ink):
        x = self.maps(images)
        amounts = [torch.tanh(8 * ink), torch.log1p(4 * ink) / 2]
        return self.head(torch.cat([x.mean((2, 3)), x.amax((2, 3)), *amounts], 1))


def resnet18():
    model = torchvision.models.resnet18()
    model.fc = nn.Sequential(nn.Linear(512, 512), nn.SELU(), nn.Linear(512, LABELS))
    return model


def rate(encoder, batch, seconds, layout):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    is_compact = encoder == "compact"
    model = (Compact() if is_compact else resnet18()).to(device, memory_format=layout)
    shape = (LAYERS, 64, 64) if is_compact else (3, 224, 224)
    inputs = [torch.rand(batch, *shape).to(device, memory_format=layout)]
    if is_compact:
        inputs.append(torch.rand(batch, 2 * LAYERS, device=device))
    truth = torch.rand(batch, LABELS + MEASURES, device=device).round()
    adam = torch.optim.Adam(model.parameters(), fused=True)

    def step():
        adam.zero_grad()
        output = model(*inputs)
        loss = nn.functional.binary_cross_entropy_with_logits(output[:, :LABELS], truth[:, :LABELS])
        if is_compact:
            loss = loss + nn.functional.mse_loss(output[:, LABELS:], truth[:, LABELS:])
        loss.backward()
        adam.step()
        return loss

    step().item()
    started, steps = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        loss, steps = step(), steps + 1
    loss.item()
    return steps * batch / (time.perf_counter() - started)


encoder, batch, seconds = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
torch.backends.cudnn.benchmark = True
print(max(rate(encoder, batch, seconds, layout) for layout in (torch.channels_last, torch.contiguous_format)))
