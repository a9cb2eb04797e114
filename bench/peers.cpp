// Times PCL and CGAL on a file of packed f32 points, and prints the median in milliseconds.
//   peers frame FILE WIDTH   PCL's organized multi-plane segmentation
//   peers normals FILE       PCL's normals from 30 neighbours, on all cores
//   peers regions FILE       PCL's normals and region growing
//   peers ransac FILE        CGAL's normals and efficient RANSAC
#include <CGAL/Shape_detection/Efficient_RANSAC.h>
#include <CGAL/Simple_cartesian.h>
#include <CGAL/pca_estimate_normals.h>
#include <pcl/features/integral_image_normal.h>
#include <pcl/features/normal_3d_omp.h>
#include <pcl/segmentation/organized_multi_plane_segmentation.h>
#include <pcl/segmentation/region_growing.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>

namespace {

using Point = pcl::PointXYZ;
using Points = pcl::PointCloud<Point>::Ptr;
using Normals = pcl::PointCloud<pcl::Normal>::Ptr;

Points read_points(const char *path, int width) {
  auto points = pcl::make_shared<pcl::PointCloud<Point>>();
  std::ifstream file(path, std::ios::binary);
  for (Point point; file.read(reinterpret_cast<char *>(point.data), 3 * sizeof(float));)
    points->push_back(point);
  if (width) points->width = width, points->height = points->size() / width, points->is_dense = false;
  return points;
}

template <class Estimator> Normals normals_by(Estimator &estimator, const Points &points) {
  static auto normals = pcl::make_shared<pcl::PointCloud<pcl::Normal>>(); // as a stream would reuse it
  estimator.setInputCloud(points);
  estimator.compute(*normals);
  return normals;
}

Normals nearest_normals(const Points &points, int neighbours) {
  pcl::NormalEstimationOMP<Point, pcl::Normal> estimator;
  estimator.setKSearch(neighbours);
  return normals_by(estimator, points);
}

void segment_frame(const Points &points) {
  pcl::IntegralImageNormalEstimation<Point, pcl::Normal> estimator;
  estimator.setNormalEstimationMethod(estimator.COVARIANCE_MATRIX);
  estimator.setNormalSmoothingSize(20), estimator.setMaxDepthChangeFactor(0.02F);
  pcl::OrganizedMultiPlaneSegmentation<Point, pcl::Normal, pcl::Label> segmenter;
  segmenter.setInputCloud(points), segmenter.setInputNormals(normals_by(estimator, points));
  std::vector<pcl::PlanarRegion<Point>, Eigen::aligned_allocator<pcl::PlanarRegion<Point>>> planes;
  segmenter.segmentAndRefine(planes);
}

void grow_regions(const Points &points) {
  pcl::RegionGrowing<Point, pcl::Normal> grower;
  grower.setInputCloud(points), grower.setInputNormals(nearest_normals(points, 16));
  grower.setNumberOfNeighbours(12), grower.setMinClusterSize(100), grower.setCurvatureThreshold(0.1F);
  grower.setSmoothModeFlag(false), grower.setSmoothnessThreshold(pcl::deg2rad(35.0F));
  std::vector<pcl::PointIndices> regions;
  grower.extract(regions);
}

void detect_by_ransac(const Points &points) {
  using Kernel = CGAL::Simple_cartesian<double>;
  using Oriented = std::pair<Kernel::Point_3, Kernel::Vector_3>;
  using Places = CGAL::First_of_pair_property_map<Oriented>;
  using Directions = CGAL::Second_of_pair_property_map<Oriented>;
  using Traits =
      CGAL::Shape_detection::Efficient_RANSAC_traits<Kernel, std::vector<Oriented>, Places, Directions>;
  std::vector<Oriented> oriented;
  for (const Point &p : *points) oriented.push_back({{p.x, p.y, p.z}, {}});
  CGAL::pca_estimate_normals<CGAL::Sequential_tag>(
      oriented, 16, CGAL::parameters::point_map(Places()).normal_map(Directions()));
  CGAL::Shape_detection::Efficient_RANSAC<Traits> ransac;
  ransac.set_input(oriented);
  ransac.add_shape_factory<CGAL::Shape_detection::Plane<Traits>>();
  ransac.detect();
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, std::function<void(const Points &)>> jobs = {
      {"frame", segment_frame},
      {"normals", [](const Points &points) { nearest_normals(points, 30); }},
      {"regions", grow_regions},
      {"ransac", detect_by_ransac}};
  if (argc < 3 || !jobs.count(argv[1])) return std::cerr << "usage: peers JOB FILE [WIDTH]\n", 2;
  pcl::console::setVerbosityLevel(pcl::console::L_ALWAYS);
  Points points = read_points(argv[2], argc > 3 ? std::stoi(argv[3]) : 0);
  std::array<double, 7> times;
  for (double &time : times) {
    auto start = std::chrono::steady_clock::now();
    jobs.at(argv[1])(points);
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  std::cout << times[times.size() / 2] << '\n';
}
