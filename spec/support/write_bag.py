"""Writes a ROS bag of a level camera 0.8 m above a floor: python3 write_bag.py FILE.bag"""

import sys

import numpy as np
import rosbag
import rospy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField

WIDTH, HEIGHT, FOCAL = 160, 120, 140
right, down = np.meshgrid((np.arange(WIDTH) - 80) / FOCAL, (np.arange(HEIGHT) - 60) / FOCAL)
depth = 0.8 / np.maximum(down, 0.2) + np.random.default_rng(1).normal(0, 0.002, down.shape)

# The frame is rectified and binned, so K and D would give the wrong rays.
info = CameraInfo(width=2 * WIDTH, height=2 * HEIGHT, binning_x=2, binning_y=2, distortion_model="plumb_bob")
info.K, info.D = [300, 0, 150, 0, 330, 100, 0, 0, 1], [-0.2, 0, 0, 0, 0]
info.P = [2 * FOCAL, 0, 160, 0, 0, 2 * FOCAL, 120, 0, 0, 0, 1, 0]

rows = np.pad(np.round(1000 * depth), ((0, 0), (0, 3))).astype(">u2")
image = Image(width=WIDTH, height=HEIGHT, encoding="16UC1", is_bigendian=1, step=rows.strides[0], data=rows.tobytes())

# A lidar's axes: x ahead and z up.
records = np.stack([np.ones_like(depth), depth, -right * depth, -down * depth, 0 * depth], -1).astype("<f4")
fields = [PointField(name, 4 * k, PointField.FLOAT32, 1) for k, name in enumerate(["intensity", "x", "y", "z"])]


def cloud(points):
    height, width, _ = points.shape
    data = points.tobytes()
    return PointCloud2(width=width, height=height, fields=fields, point_step=20, row_step=20 * width, data=data)


with rosbag.Bag(sys.argv[1], "w") as bag:
    for frame in range(1, 4):
        time = rospy.Time(frame)
        bag.write("/depth/camera_info", info, time)
        bag.write("/depth/image_rect_raw", image, time)
        bag.write("/grid", cloud(records), time)
        bag.write("/points", cloud(records.reshape(1, -1, 5)[:, 100 * frame :]), time)
