"""Opens clouds with Open3D, or with VTK's own reader: read_clouds.py FILE...

FILE.out gets x, y, z, label, colour and normal as doubles. Open3D skips a PLY's unsigned labels, which are then -1.
"""
import sys

import numpy as np
import open3d as o3d
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkPolyDataReader


def with_open3d(path):
    point = o3d.t.io.read_point_cloud(path).point
    plain = o3d.io.read_point_cloud(path)
    labels = point.label.numpy() if "label" in point else np.full(len(plain.points), -1)
    assert np.array_equal(np.rint(255 * np.asarray(plain.colors)), point.colors.numpy())
    return point.positions.numpy(), labels, point.colors.numpy(), point.normals.numpy()


def with_vtk(path):
    reader = vtkPolyDataReader()
    reader.SetFileName(path)
    reader.Update()
    data = reader.GetOutput().GetPointData()
    arrays = reader.GetOutput().GetPoints().GetData(), data.GetArray("label"), data.GetScalars(), data.GetNormals()
    return [vtk_to_numpy(array) for array in arrays]


o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
for name in sys.argv[1:]:
    columns = (with_vtk if name.endswith(".vtk") else with_open3d)(name)
    np.column_stack(columns).astype(float).tofile(name + ".out")
