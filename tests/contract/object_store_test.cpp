// What every ObjectStore promises. With TARN_TEST_BUCKET, the URL of a bucket that the environment gives the endpoint
// and credentials of, it runs there instead: see tests/clouds.
#include "storage/object_store.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <thread>

#include "base/digest.h"
#include "storage/local_store.h"
#include "support/failure.h"
#include "support/memory_bucket.h"
#include "support/memory_store.h"
#include "support/temporary_folder.h"

namespace tarn::test {
namespace {

using Keys = std::vector<std::string>;

struct EmptyStore {
  std::unique_ptr<ObjectStore> store;
  std::function<void(const std::string&)> make_folder;  // as a console or a file manager would
};

struct BackEnd {
  std::string name;
  std::function<EmptyStore(const TemporaryFolder&)> make;
};

EmptyStore in_folder(const TemporaryFolder& folder) {
  const std::filesystem::path& root = folder.path();
  return {std::make_unique<LocalStore>(root, LocalStore::MissingFolder::IsError),
          [root](const std::string& key) { std::filesystem::create_directories(root / key); }};
}

EmptyStore in_bucket(const std::shared_ptr<BucketClient>& client, BucketUrl url) {
  url.folder += random_uuid() + "/";
  return {std::make_unique<CloudStore>(client, url), [client, url](const std::string& key) {
            client->persist("mark a folder", {}, [&](Bucket& bucket) { bucket.put(url.folder + key, "", {}, {}); });
          }};
}

std::vector<BackEnd> back_ends() {
  if (const char* text = std::getenv("TARN_TEST_BUCKET")) {
    return {{"bucket", [url = BucketUrl::parse(text).value()](const TemporaryFolder&) {
               return in_bucket(
                   std::make_shared<BucketClient>(url.address, CloudLogin{.as_server = true}, CloudOptions()), url);
             }}};
  }
  return {
      {"memory",
       [](const TemporaryFolder&) { return EmptyStore{std::make_unique<MemoryStore>(), [](const std::string&) {}}; }},
      {"folder", in_folder},
      {"memory_bucket", [](const TemporaryFolder&) {
         return in_bucket(MemoryBucket::client(std::make_shared<MemoryBucket::State>()),
                          BucketUrl::parse("s3://b/").value());
       }}};
}

// No two of its ranges are alike.
std::string counting_text(std::size_t size) {
  std::string text;
  while (text.size() < size) text += std::to_string(text.size()) + ",";
  text.resize(size);
  return text;
}

class ObjectStoreContract : public testing::TestWithParam<BackEnd> {
 protected:
  Keys keys(std::string_view prefix) {
    Keys found;
    for (const ObjectInfo& object : store_->list(prefix, activity_)) found.push_back(object.key);
    return found;
  }

  static std::string read(const ObjectReader& reader, std::uint64_t offset = 0, std::size_t size = 100) {
    std::string bytes(size, '\0');
    bytes.resize(reader.read(offset, bytes));
    return bytes;
  }

  std::string contents(const std::string& key) const { return read(*store_->open(store_->find(key).value())); }

  TemporaryFolder folder_;
  EmptyStore place_ = GetParam().make(folder_);
  const ObjectStore* store_ = place_.store.get();
  Activity activity_;
};

TEST_P(ObjectStoreContract, lists_by_prefix_at_any_depth_in_byte_order) {
  const Keys sorted = {".hidden", "B", "a.csv", "a/b/c", "a/z", "a0", "x y%20+*", "é"};
  for (auto key = sorted.rbegin(); key != sorted.rend(); ++key) put(*store_, *key, "");
  EXPECT_EQ(keys(""), sorted);
  EXPECT_EQ(activity_.progress().files, sorted.size());
  EXPECT_EQ(keys("a"), (Keys{"a.csv", "a/b/c", "a/z", "a0"}));
  EXPECT_EQ(keys("a/"), (Keys{"a/b/c", "a/z"}));
  EXPECT_EQ(keys("a/b/c"), Keys{"a/b/c"});
  for (const char* prefix : {"b", "a0/", "a0/x/", "none/deeper/", "a//"}) EXPECT_EQ(keys(prefix), Keys{}) << prefix;
  activity_.cancel();
  EXPECT_TRUE(fails_with("canceled", [&] { keys(""); }));
}

TEST_P(ObjectStoreContract, find_agrees_with_list_and_knows_no_folders) {
  put(*store_, "a/b", "12345");
  const ObjectInfo listed = store_->list("", activity_).at(0);
  const ObjectInfo found = store_->find("a/b").value();
  EXPECT_EQ(found.size, 5U);
  EXPECT_EQ(std::tie(found.key, found.size, found.modified_nanos, found.etag, found.md5),
            std::tie(listed.key, listed.size, listed.modified_nanos, listed.etag, listed.md5));
  for (const char* key : {"", "a", "a/", "a/b/c", "z"}) EXPECT_FALSE(store_->find(key)) << key;
  EXPECT_TRUE(store_->url("a/b").ends_with("/a/b"));
}

TEST_P(ObjectStoreContract, reads_any_range) {
  put(*store_, "a", "0123456789");
  const std::unique_ptr<ObjectReader> reader = store_->open(*store_->find("a"));
  EXPECT_EQ(read(*reader, 2, 3), "234");
  EXPECT_EQ(read(*reader, 8), "89");
  EXPECT_EQ(read(*reader, 10), "");
  EXPECT_EQ(read(*reader, 99), "");
  EXPECT_EQ(read(*reader, 0, 0), "");
}

TEST_P(ObjectStoreContract, nothing_is_visible_before_commit) {
  store_->create("abandoned", IfExists::Replace)->write("x");
  const std::unique_ptr<ObjectWriter> writer = store_->create("a", IfExists::Keep);
  writer->write("one ");
  writer->write("two");
  EXPECT_EQ(keys(""), Keys{});
  EXPECT_EQ(writer->commit(), PutOutcome::Stored);
  EXPECT_EQ(keys(""), Keys{"a"});
  EXPECT_EQ(contents("a"), "one two");
}

TEST_P(ObjectStoreContract, one_of_several_racing_creators_wins) {
  std::vector<PutOutcome> outcomes(4);
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    threads.emplace_back([&, i] { outcomes[i] = put(*store_, "log/7.json", std::to_string(i), IfExists::Keep); });
  }
  threads.clear();
  ASSERT_EQ(std::ranges::count(outcomes, PutOutcome::Stored), 1);
  EXPECT_EQ(contents("log/7.json"), std::to_string(std::ranges::find(outcomes, PutOutcome::Stored) - outcomes.begin()));
}

TEST_P(ObjectStoreContract, a_reader_never_sees_another_version) {
  put(*store_, "a", "old");
  const ObjectInfo old = *store_->find("a");
  const std::unique_ptr<ObjectReader> reader = store_->open(old);
  EXPECT_EQ(put(*store_, "a", "newer"), PutOutcome::Stored);
  EXPECT_NE(store_->find("a")->etag, old.etag);
  EXPECT_EQ(contents("a"), "newer");
  EXPECT_TRUE(fails_with("overwritten", [&] { read(*store_->open(old)); }));
  try {
    EXPECT_EQ(read(*reader), "old");
  } catch (const StaleObject& stale) {
    EXPECT_FALSE(stale.deleted());
  }
}

TEST_P(ObjectStoreContract, remove_takes_one_file_if_it_is_there) {
  put(*store_, "a/b", "x");
  const ObjectInfo object = *store_->find("a/b");
  store_->remove("a");
  EXPECT_EQ(keys(""), Keys{"a/b"});
  store_->remove("a/b");
  store_->remove("a/b");
  EXPECT_TRUE(fails_with("deleted", [&] { read(*store_->open(object)); }));
  EXPECT_EQ(keys(""), Keys{});
}

TEST_P(ObjectStoreContract, md5_is_of_one_version) {
  put(*store_, "empty", "");
  EXPECT_EQ(content_md5(*store_, *store_->find("empty"), activity_), "d41d8cd98f00b204e9800998ecf8427e");
  put(*store_, "a", std::string(1'000'000, 'a'));
  const ObjectInfo object = *store_->find("a");
  EXPECT_EQ(content_md5(*store_, object, activity_), "7707d6ae4e027c70eea2a935c2296f21");
  store_->remove("a");
  EXPECT_EQ(content_md5(*store_, object, activity_), object.md5.empty() ? std::nullopt : std::optional(object.md5));
}

TEST_P(ObjectStoreContract, lists_more_keys_than_a_page_holds) {
  Keys all = {"first", "logs.txt", "logs/m/only", "logs/z", "logs0/x", "the/last"};
  for (int i = 0; i < 1100; ++i) all.push_back(fmt::format("logs/{}/{}", i < 1050 ? "d +%é" : "e", i));
  std::ranges::sort(all);
  constexpr std::size_t kWriters = 8;
  std::vector<std::jthread> threads;
  threads.reserve(kWriters);
  for (std::size_t first = 0; first < kWriters; ++first) {
    threads.emplace_back([&, first] {
      for (std::size_t i = first; i < all.size(); i += kWriters) put(*store_, all[i], "x");
    });
  }
  threads.clear();
  EXPECT_EQ(keys(""), all);
  EXPECT_EQ(keys("logs/d +%é/").size(), 1050U);
}

TEST_P(ObjectStoreContract, a_folder_is_no_file) {
  for (const char* folder : {"", "empty/", "full/"}) place_.make_folder(folder);
  put(*store_, "full/a", "x");
  EXPECT_EQ(keys(""), Keys{"full/a"});
  for (const char* key : {"empty", "empty/", "full/"}) EXPECT_FALSE(store_->find(key)) << key;
}

TEST_P(ObjectStoreContract, names_stay_as_they_are) {
  const Keys names = {"100%", "a b", "a#b", "a%20b", "a%2Bb", "a%2Fb", "a&b=<c>", "a+b", "a/b", "a?b", "déjà vu/日本"};
  for (const std::string& name : names) put(*store_, name, name);
  EXPECT_EQ(keys(""), names);
  for (const std::string& name : names) {
    EXPECT_EQ(keys(name), Keys{name});
    EXPECT_EQ(contents(name), name);
    store_->remove(name);
    EXPECT_FALSE(store_->find(name)) << name;
  }
}

TEST_P(ObjectStoreContract, no_key_leads_out) {
  put(*store_, "a/b", "x");
  EXPECT_FALSE(store_->find("a/../a/b"));
  EXPECT_EQ(keys("a/../"), Keys{});
}

TEST_P(ObjectStoreContract, a_large_file_goes_and_comes_whole) {
  const std::string text = counting_text(2 * BucketUpload::kPartUnit + 12'345);
  store_->create("abandoned", IfExists::Replace)->write(text);
  EXPECT_EQ(put(*store_, "large", text, IfExists::Keep), PutOutcome::Stored);
  EXPECT_EQ(put(*store_, "large", text.substr(1), IfExists::Keep), PutOutcome::AlreadyExists);
  const std::vector<ObjectInfo> files = store_->list("", activity_);
  ASSERT_EQ(files.size(), 1U);
  EXPECT_TRUE(read(*store_->open(files[0]), 0, text.size() + 1) == text);
  for (const ReadOrder order : {ReadOrder::FromStart, ReadOrder::FooterFirst}) {
    const std::unique_ptr<ReadPlan> plan = store_->plan_reads({files.data()}, order, activity_);
    const std::shared_ptr<const ObjectReader> reader = plan->open(files[0]);
    EXPECT_EQ(read(*reader, text.size() - 8), text.substr(text.size() - 8));
    EXPECT_TRUE(read(*reader, 1'000'000, 5'000'000) == text.substr(1'000'000, 5'000'000));
    EXPECT_EQ(read(*reader, 3), text.substr(3, 100));
  }
}

INSTANTIATE_TEST_SUITE_P(Stores, ObjectStoreContract, testing::ValuesIn(back_ends()),
                         [](const auto& back_end) { return back_end.param.name; });

}  // namespace
}  // namespace tarn::test
