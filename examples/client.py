"""Segments NumPy frames through `planecut stream`: python3 client.py"""

import json
import subprocess

import numpy as np


class Planecut:
    """One process for a whole sequence. `camera` is a calibration file or a preset."""

    def __init__(self, camera, *flags):
        command = ["planecut", "stream", "--camera", camera, "--labels", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def segment(self, depth):
        """The facts about a frame of 16-bit depths, with "labels" as an array of the frame's shape."""
        self.process.stdin.write(depth.astype("<u2", casting="safe").tobytes())
        self.process.stdin.flush()
        facts = json.loads(self.process.stdout.readline() or '{"error": "planecut has ended"}')
        if "error" in facts:
            raise RuntimeError(facts["error"])
        runs = facts["labels"]
        facts["labels"] = np.repeat(runs[0::2], runs[1::2]).reshape(depth.shape)
        return facts

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()


def grab(height):
    """Stands in for a driver: TUM's third camera, level, at `height` above a floor and 4 m from a wall."""
    down = (np.arange(480)[:, None] - 247.6) / 539.2 + np.zeros(640)
    metres = height / np.maximum(down, height / 4)
    metres += np.random.default_rng(1).normal(0, 0.002, metres.shape)
    return np.round(5000 * metres).astype(np.uint16)


if __name__ == "__main__":
    with Planecut("tum3") as planecut:
        for height in (0.80, 0.81, 0.82):
            facts = planecut.segment(grab(height))
            floor = facts["floor"]
            share = np.mean(facts["labels"] == floor["label"])
            print(f"floor {floor['id']} is {floor['d']:.2f} m below, and fills {share:.0%} of the frame")
