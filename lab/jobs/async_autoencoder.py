"""Trains an autoencoder on records that asyncio fetches from an HTTP server."""

import asyncio
import os

import torch
import truth
from torch import nn

RECORDS, FEATURES = 4, 192


async def fetch(record: int) -> bytes:
    host, port = os.environ["LAB_SERVER"].split(":")
    reader, writer = await asyncio.open_connection(host, int(port))
    writer.write(f"GET /records/{record} HTTP/1.0\r\n\r\n".encode())
    response = await reader.read()
    writer.close()
    return response.partition(b"\r\n\r\n")[2]


async def train() -> None:
    model = nn.Sequential(
        nn.Linear(FEATURES, 1536),
        nn.Tanh(),
        nn.Linear(1536, 1536),
        nn.Tanh(),
        nn.Linear(1536, FEATURES),
    )
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    while True:
        bodies = await asyncio.gather(*map(fetch, range(RECORDS)))
        raw = torch.frombuffer(bytearray().join(bodies), dtype=torch.uint8)
        batch = raw.view(-1, FEATURES) / 255
        loss = nn.functional.mse_loss(model(batch + 0.1 * torch.randn_like(batch)), batch)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        if not truth.step():
            return


asyncio.run(train())
