// Loads each file into PCL's own point types. FILE.out gets x, y, z, label, colour and normal as doubles.
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>
#include <pcl/point_types.h>

#include <fstream>

template <typename Point> static pcl::PointCloud<Point> load(const std::string &path) {
  pcl::PointCloud<Point> cloud;
  bool is_ply = path.back() == 'y';
  if ((is_ply ? pcl::io::loadPLYFile(path, cloud) : pcl::io::loadPCDFile(path, cloud)) < 0) exit(1);
  return cloud;
}

int main(int argc, char **argv) {
  for (const std::string &path : std::vector<std::string>(argv + 1, argv + argc)) {
    const auto labelled = load<pcl::PointXYZL>(path);
    const auto shaded = load<pcl::PointXYZRGBNormal>(path);
    std::ofstream out(path + ".out", std::ios::binary);
    for (size_t i = 0; i < labelled.size(); i++) {
      const auto &p = labelled[i];
      const auto &s = shaded[i];
      const double row[] = {p.x,         p.y,         p.z,        double(p.label), double(s.r),
                            double(s.g), double(s.b), s.normal_x, s.normal_y,      s.normal_z};
      out.write(reinterpret_cast<const char *>(row), sizeof row);
    }
  }
}
