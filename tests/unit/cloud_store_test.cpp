// What CloudStore adds to a bucket: parallel listing, read-ahead, retries. Its contract is in tests/contract.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "support/dice.h"
#include "support/failure.h"
#include "support/memory_bucket.h"
#include "support/memory_store.h"

namespace tarn::test {
namespace {

class CloudStoreTest : public testing::Test {
 protected:
  using Cause = CloudFailure::Cause;

  static MemoryBucket::Hook failing(std::string call, int times, Cause cause) {
    return [call = std::move(call), times, cause](std::string_view made) mutable {
      if (made == call && times-- > 0) throw CloudFailure(cause, "the service's own words");
    };
  }

  std::size_t calls(const std::string& call) const {
    const std::scoped_lock lock(bucket_->mutex);
    return bucket_->calls[call];
  }

  static std::string all_of(const ObjectReader& reader, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(reader.read(0, bytes));
    return bytes;
  }

  static std::vector<const ObjectInfo*> addresses(const std::vector<ObjectInfo>& files) {
    std::vector<const ObjectInfo*> found;
    found.reserve(files.size());
    for (const ObjectInfo& file : files) found.push_back(&file);
    return found;
  }

  std::shared_ptr<MemoryBucket::State> bucket_ = std::make_shared<MemoryBucket::State>();
  CloudStore store_{MemoryBucket::client(bucket_, {.deadline = std::chrono::seconds(30)}),
                    BucketUrl::parse("s3://b/p").value()};
  Activity activity_;
};

TEST_F(CloudStoreTest, any_tree_is_listed_whole_whatever_the_page_size) {
  Dice dice(5);
  for (int round = 0; round < 200; ++round) {
    bucket_->objects.clear();
    bucket_->page_size = 1 + dice.below(12);
    std::set<std::string> keys;
    for (std::size_t count = dice.below(150); count > 0; --count) {
      std::string key;
      for (std::size_t length = 1 + dice.below(7); length > 0; --length) key += "a-/0/"[dice.below(5)];
      keys.insert(key + "x");
    }
    for (const std::string& key : keys) bucket_->objects["p/" + key].first = {"p/" + key, 1};
    bucket_->objects["p0"].first = {"p0", 1};
    for (const std::string prefix : {"", "a", "a/", "a//", "/"}) {
      std::vector<std::string> expected;
      std::ranges::copy_if(keys, std::back_inserter(expected),
                           [&](const auto& key) { return key.starts_with(prefix); });
      std::vector<std::string> listed;
      for (const ObjectInfo& file : store_.list(prefix, activity_)) listed.push_back(file.key);
      ASSERT_EQ(listed, expected) << "round " << round << ", prefix " << prefix;
    }
  }
}

TEST_F(CloudStoreTest, many_small_folders_are_not_asked_for_one_by_one) {
  for (int day = 0; day < 1000; ++day) put(store_, fmt::format("{}/a", day), "");
  EXPECT_EQ(store_.list("", activity_).size(), 1000U);
  EXPECT_EQ(calls("list"), 1000 / bucket_->page_size);
}

TEST_F(CloudStoreTest, a_planned_scan_fetches_each_byte_once) {
  for (int file = 0; file < 300; ++file) put(store_, std::to_string(file), std::to_string(file));
  put(store_, "large", std::string(25'000'000, 'x'));
  const std::vector<ObjectInfo> files = store_.list("", activity_);
  const std::unique_ptr<ReadPlan> plan = store_.plan_reads(addresses(files), ReadOrder::FromStart, activity_);
  std::uint64_t total = 0;
  std::string block(200'000, '\0');
  for (const ObjectInfo& file : files) {
    plan->open(file);
    const std::shared_ptr<const ObjectReader> reader = plan->open(file);
    for (std::uint64_t offset = 0; offset < file.size; offset += block.size()) total += reader->read(offset, block);
    if (file.key != "large") {
      EXPECT_EQ(block.substr(0, file.size), file.key);
    }
  }
  EXPECT_EQ(total, 790 + 25'000'000U);
  EXPECT_EQ(bucket_->bytes_read, total);
}

TEST_F(CloudStoreTest, a_scan_that_stops_early_fetches_little) {
  for (int file = 0; file < 300; ++file) put(store_, std::to_string(file), "x");
  const std::vector<ObjectInfo> files = store_.list("", activity_);
  EXPECT_EQ(all_of(*store_.plan_reads(addresses(files), ReadOrder::FromStart, activity_)->open(files[0]), 9), "x");
  EXPECT_LE(calls("read"), 10U);
}

TEST_F(CloudStoreTest, a_file_read_by_its_footer_is_not_fetched_whole) {
  put(store_, "a", std::string(8'000'000, 'x'));
  const std::vector<ObjectInfo> files = store_.list("", activity_);
  const std::unique_ptr<ReadPlan> plan = store_.plan_reads(addresses(files), ReadOrder::FooterFirst, activity_);
  std::string bytes(8, '\0');
  for (const std::uint64_t offset : {7'999'992, 7'990'000, 100, 200})
    EXPECT_EQ(plan->open(files[0])->read(offset, bytes), 8U);
  EXPECT_EQ(calls("read"), 2U);
  EXPECT_LT(bucket_->bytes_read, 1'000'000U);
}

TEST_F(CloudStoreTest, a_passing_failure_is_tried_again) {
  const std::string large(BucketUpload::kPartUnit + 1, 'x');
  for (const char* call : {"start_upload", "add_part", "put", "list", "head", "read", "remove"}) {
    bucket_->before = failing(call, 2, Cause::Passing);
    EXPECT_EQ(put(store_, "a", large, IfExists::Keep), PutOutcome::Stored) << call;
    EXPECT_EQ(store_.list("", activity_).size(), 1U) << call;
    EXPECT_TRUE(all_of(*store_.open(store_.find("a").value()), 2 * large.size()) == large) << call;
    store_.remove("a");
  }
}

TEST_F(CloudStoreTest, patience_ends_at_the_deadline) {
  const CloudStore hasty(MemoryBucket::client(bucket_, {.deadline = std::chrono::milliseconds(1)}),
                         BucketUrl::parse("s3://b").value());
  bucket_->before = failing("list", 99, Cause::Passing);
  EXPECT_TRUE(fails_with("Cannot list 's3://b/x'", [&] { hasty.list("x", activity_); }));
  EXPECT_EQ(calls("list"), 1U);
}

TEST_F(CloudStoreTest, a_refusal_is_named_and_not_tried_again) {
  bucket_->before = failing("head", 1, Cause::WrongCredentials);
  EXPECT_TRUE(fails_with("the credentials are wrong", [&] { store_.find("a"); }));
  bucket_->before = failing("head", 1, Cause::NoSuchPlace);
  EXPECT_TRUE(fails_with("does not exist. Cause: [the service's own words]", [&] { store_.find("a"); }));
}

TEST_F(CloudStoreTest, a_creator_whose_answer_was_lost_has_still_won) {
  for (const std::size_t size : {std::size_t{0}, std::size_t{3}, BucketUpload::kPartUnit + 3}) {
    bucket_->after = failing("put", 1, Cause::Passing);
    EXPECT_EQ(put(store_, std::to_string(size), std::string(size, 'x'), IfExists::Keep), PutOutcome::Stored) << size;
  }
  bucket_->after = failing("put", 1, Cause::ConditionFailed);  // as when the HTTP client sends it twice
  EXPECT_EQ(put(store_, "twice", "x", IfExists::Keep), PutOutcome::Stored);
  EXPECT_EQ(put(store_, "twice", "x", IfExists::Keep), PutOutcome::AlreadyExists);
  bucket_->before = failing("head", 1, Cause::NoSuchObject);  // as when a rival comes just after the first look
  EXPECT_EQ(put(store_, "3", "yyy", IfExists::Keep), PutOutcome::AlreadyExists);
}

TEST_F(CloudStoreTest, an_upload_with_a_hole_is_abandoned) {
  bucket_->before = failing("add_part", 1, Cause::Denied);
  std::unique_ptr<ObjectWriter> writer = store_.create("a", IfExists::Replace);
  writer->write(std::string(BucketUpload::kPartUnit + 1, 'x'));
  for (int time = 0; time < 2; ++time) EXPECT_TRUE(fails_with("access is denied", [&] { writer->commit(); }));
  writer.reset();
  EXPECT_EQ(calls("abandon"), 1U);
  EXPECT_FALSE(store_.find("a"));
}

TEST(BucketUrl, names_a_folder) {
  EXPECT_EQ(BucketUrl::parse("S3://b").value().text(), "s3://b/");
  EXPECT_EQ(BucketUrl::parse("gcs://a.b_c/x y/z").value().folder, "x y/z/");
  EXPECT_EQ(BucketUrl::parse("azure://Acme.blob.core.windows.net/c/d/").value().root(),
            "azure://acme.blob.core.windows.net/c/");
  EXPECT_FALSE(BucketUrl::parse("file:///b/"));
  EXPECT_FALSE(BucketUrl::parse("s3://b/data").value().contains(BucketUrl::parse("s3://b/data2").value()));
}

TEST(BucketUrl, cannot_name_another_host_or_folder) {
  for (const char* url : {"s3://", "s3:///a", "s3://key:secret@b/", "s3://b:9000/", "s3://b/a/../c", "s3://b/a?sig=x",
                          "s3://../a", "azure://example.com/c/", "azure://a.blob.core.windows.net.example.com/c/",
                          "azure://a.blob.core.windows.net/"}) {
    EXPECT_TRUE(fails_with("invalid", [&] { BucketUrl::parse(url); })) << url;
  }
}

}  // namespace
}  // namespace tarn::test
