"""Heat spreading on a plate, in CuPy, with a time step that is too long: it ends in NaN."""

import cupy
import gridscope


def main() -> None:
    plate = cupy.zeros((96, 128), dtype=cupy.float32)
    inside = plate[1:-1, 1:-1]
    gridscope.show("plate", plate)
    gridscope.show("inside", inside)
    plate[40:56, 56:72] = 1e30
    for _ in range(24):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        inside += 0.75 * (around - 4 * inside)
    print(f"{int(cupy.isnan(plate).sum())} NaN")


if __name__ == "__main__":
    main()
