"""Times Open3D and scikit-learn, and prints the median in milliseconds: peers.py JOB FILE"""
import statistics
import sys
import timeit

import numpy as np


def median_ms(work, runs):
    return 1e3 * statistics.median(timeit.repeat(work, number=1, repeat=runs))


def load(path):
    """The faster of Open3D's two readers."""
    import open3d as o3d

    return min(median_ms(lambda: io.read_point_cloud(path), 3) for io in (o3d.io, o3d.t.io))


def normals(path):
    import open3d as o3d

    points = o3d.utility.Vector3dVector(np.fromfile(path, "f4").reshape(-1, 3).astype(float))
    return median_ms(lambda: o3d.geometry.PointCloud(points).estimate_normals(), 3)


def sweep(path):
    """K = 1..15 with 20 restarts, each scored by exact NIC."""
    from scipy.spatial.distance import pdist
    from sklearn.cluster import KMeans

    points = np.fromfile(path, "f4").reshape(-1, 3)

    def nic(k, seed):
        labels = KMeans(k, n_init=1, random_state=seed).fit_predict(points)
        groups = [points[labels == label] for label in range(k)]
        return sum(np.log(pdist(group) + 1e-9).sum() / (len(group) - 1) for group in groups if len(group) > 1)

    return median_ms(lambda: [nic(k, seed) for k in range(1, 16) for seed in range(20)], 1)


print({"load": load, "normals": normals, "sweep": sweep}[sys.argv[1]](sys.argv[2]))
