"""Pipes a topic of a ROS bag through `planecut stream`, which prints a line of JSON for each message.

    python3 bag.py FILE.bag TOPIC [FLAGS OF planecut stream]

The topic holds PointCloud2 messages, or depth Images with a camera_info topic beside them. Their
buffers go in as they are. Debian's package python3-rosbag is all of ROS that this needs.
"""

import itertools
import struct
import subprocess
import sys
import tempfile

import rosbag

IMAGE_TYPES = {"16UC1": "u16", "mono16": "u16", "32FC1": "f32"}
FIELD_TYPES = [None, "i8", "u8", "i16", "u16", "i32", "u32", "f32", "f64"]


def is_image(message):
    return hasattr(message, "encoding")


def layout_flags(message):
    """Where the numbers lie in a message's buffer."""
    flags = ["--big-endian"] if message.is_bigendian else []
    if is_image(message):
        kind = IMAGE_TYPES[message.encoding]
        scale = 1000 if kind == "u16" else 1  # ROS counts integers in millimetres, and floats in metres
        size = f"{message.width}x{message.height}"
        return flags + ["--size", size, "--stride", str(message.step), "--type", kind, "--depth-scale", str(scale)]
    if message.row_step != message.width * message.point_step:
        sys.exit("the cloud's rows are padded")
    axes = [f"{f.name}:{f.offset}:{FIELD_TYPES[f.datatype]}" for f in message.fields if f.name in ("x", "y", "z")]
    size = ["--size", f"{message.width}x{message.height}"] if message.height > 1 else ["--counted"]
    return flags + size + ["--stride", str(message.point_step), "--layout", ",".join(axes)]


def messages_of(bag, topic):
    """The first message of a topic, and all of them."""
    messages = (message for _, message, _ in bag.read_messages(topic))
    first = next(messages, None) or sys.exit(f"the bag has no messages on {topic}")
    return first, itertools.chain([first], messages)


def main(path, topic, *own_flags):
    with rosbag.Bag(path) as bag, tempfile.NamedTemporaryFile("w") as camera:
        first, messages = messages_of(bag, topic)
        layout, camera_flags = layout_flags(first), []
        if is_image(first):
            info, _ = messages_of(bag, topic.rpartition("/")[0] + "/camera_info")
            print(info, file=camera, flush=True)  # a message prints as YAML
            camera_flags = ["--camera", camera.name, "--rectified" if "rect" in topic else "--unrectified"]
        command = ["planecut", "stream", *layout, *camera_flags, *own_flags]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as planecut:
            for message in messages:
                if layout_flags(message) != layout:
                    sys.exit(f"the messages on {topic} change their layout")
                if "--counted" in layout:
                    planecut.stdin.write(struct.pack("<I", message.width))
                planecut.stdin.write(message.data)
        return planecut.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
