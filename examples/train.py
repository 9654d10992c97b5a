"""A PyTorch training step, run once as it is and then replayed from a CUDA graph."""

import gridscope
import torch


def main() -> None:
    torch.manual_seed(0)
    layers = [torch.nn.Linear(64, 128), torch.nn.ReLU(), torch.nn.Linear(128, 8)]
    model = torch.nn.Sequential(*layers).cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    inputs = torch.randn(32, 64, device="cuda")
    targets = torch.randn(32, 8, device="cuda")
    gridscope.watch(model)
    gridscope.show("every other column", inputs[:, 1::2])

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimiser.step()
        return loss.detach()

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    torch.cuda.current_stream().wait_stream(side)

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()
    gridscope.show("loss", loss)
    for _ in range(3):
        graph.replay()
        print(f"loss {loss.item():.6f}")
    print(f"weight {model[0].weight[3, 5].item():.9g}")

    # On Hopper this product writes through a tensor map, which no hook sees.
    half = torch.full((256, 256), 0.5, device="cuda", dtype=torch.half)
    product = half @ half
    zeros = half @ torch.zeros_like(half)
    gridscope.show("product", product)
    gridscope.show("rounded", rounded := product.bfloat16())
    print(f"product {rounded[0, 0].item()} {zeros.float().sum().item()}")


if __name__ == "__main__":
    main()
