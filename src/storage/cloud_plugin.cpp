#include "storage/cloud_plugin.h"

#include <utility>

#include "base/plugin.h"

namespace tarn {
namespace {

CloudPlugin& load_cloud_plugin(std::string_view file, std::string_view purpose) {
  return *reinterpret_cast<decltype(&tarn_cloud_plugin)>(plugin_function(file, "tarn_cloud_plugin", purpose))();
}

}  // namespace

CloudPlugin& cloud_plugin(Cloud cloud) {
  switch (cloud) {
    case Cloud::Aws: {
      static CloudPlugin& aws = load_cloud_plugin("tarn-aws.so", "Using S3");
      return aws;
    }
    case Cloud::Azure: {
      static CloudPlugin& azure = load_cloud_plugin("tarn-azure.so", "Using Azure");
      return azure;
    }
    case Cloud::Google: {
      static CloudPlugin& google = load_cloud_plugin("tarn-google.so", "Using Google Cloud");
      return google;
    }
  }
  std::unreachable();
}

}  // namespace tarn
