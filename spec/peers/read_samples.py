"""Reads point files without planecut: read_samples.py OUT_FOLDER FILE...  Writes x, y, z as doubles."""
import os
import re
import struct
import sys

import numpy as np
import open3d as o3d


def las(raw):
    start, size, legacy = struct.unpack_from("<I", raw, 96)[0], *struct.unpack_from("<HI", raw, 105)
    count = legacy or struct.unpack_from("<Q", raw, 247)[0]
    scale, offset = np.frombuffer(raw, "<f8", 6, 131).reshape(2, 3)
    return np.ndarray((count, 3), "<i4", raw, start, (size, 4)) * scale + offset


def vtk(raw):
    header = re.search(rb"POINTS (\d+) \w+", raw)
    return np.array(raw[header.end():].split()[: 3 * int(header[1])], float)


def pcd(path, raw):
    if b"FIELDS X Y Z" not in raw:
        return np.asarray(o3d.io.read_point_cloud(path).points)
    size = sum(map(int, re.search(rb"SIZE (.*)", raw)[1].split()))  # Open3D knows no capitals
    count = int(re.search(rb"POINTS (\d+)", raw)[1])
    return np.ndarray((count, 3), "<f8", raw, raw.index(b"DATA binary\n") + 12, (size, 8))


def read(path):
    with open(path, "rb") as file:
        raw = file.read()
    return {
        "las": lambda: las(raw),
        "vtk": lambda: vtk(raw),
        "pcd": lambda: pcd(path, raw),
        "ply": lambda: np.asarray(o3d.io.read_point_cloud(path).points),
        "npy": lambda: np.column_stack([np.load(path)[axis] for axis in "xyz"]),
        "bin": lambda: np.frombuffer(raw, "<f4").reshape(-1, 4)[:, :3],
        "csv": lambda: np.loadtxt(path, delimiter=",", skiprows=1)[:, :3],
        "pts": lambda: np.loadtxt(path, skiprows=1)[:, :3],
        "xyz": lambda: np.loadtxt(path)[:, :3],
    }[path[-3:]]()


for name in sys.argv[2:]:
    np.ascontiguousarray(read(name), float).tofile(os.path.join(sys.argv[1], os.path.basename(name) + ".out"))
