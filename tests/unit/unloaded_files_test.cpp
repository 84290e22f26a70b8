// What stays in a bucket when an unload fails, and what an unload holds in memory.
#include "commands/unloaded_files.h"

#include <gtest/gtest.h>

#include "support/memory_bucket.h"
#include "support/memory_store.h"

namespace tarn::test {
namespace {

class UnloadedFilesTest : public testing::Test {
 protected:
  static void add(UnloadedFiles& files, std::size_t bytes) {
    UnpublishedFile file = files.create("", 0);
    file.object->write(std::string(bytes, 'x'));
    files.add(std::move(file));
  }

  std::size_t files_left_by_a_failed_second_write(IfExists if_exists) {
    bucket_->before = [puts = 0](std::string_view call) mutable {
      if (call == "put" && ++puts == 2) throw CloudFailure(CloudFailure::Cause::Denied, "no");
    };
    {
      UnloadedFiles files(store_, {.stem = "data"}, if_exists, activity_);
      add(files, 1);
      add(files, 1);
      EXPECT_THROW(files.publish(), SqlError);
    }
    return store_.list("", activity_).size();
  }

  std::shared_ptr<MemoryBucket::State> bucket_ = std::make_shared<MemoryBucket::State>();
  CloudStore store_{MemoryBucket::client(bucket_, {}), BucketUrl::parse("s3://b/").value()};
  Activity activity_;
};

TEST_F(UnloadedFilesTest, new_files_are_removed_after_a_failure) {
  EXPECT_EQ(files_left_by_a_failed_second_write(IfExists::Keep), 0U);
}

TEST_F(UnloadedFilesTest, a_file_that_may_have_replaced_another_stays) {
  EXPECT_EQ(files_left_by_a_failed_second_write(IfExists::Replace), 1U);
}

TEST_F(UnloadedFilesTest, at_most_64_mib_wait_in_memory) {
  UnloadedFiles files(store_, {.stem = "data"}, IfExists::Keep, activity_);
  for (int file = 0; file < 20; ++file) add(files, std::size_t{4} << 20);
  EXPECT_EQ(store_.list("", activity_).size(), 4U);
}

}  // namespace
}  // namespace tarn::test
