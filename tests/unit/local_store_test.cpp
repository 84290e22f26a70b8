#include "storage/local_store.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "support/failure.h"
#include "support/memory_store.h"
#include "support/temporary_folder.h"

namespace tarn::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Keys = std::vector<std::string>;

class LocalStoreTest : public testing::Test {
 protected:
  LocalStoreTest() { folder_.write("lake/a/file", "12345"); }

  Keys keys(std::string_view prefix = "") {
    Keys found;
    for (const ObjectInfo& object : store_.list(prefix, activity_)) found.push_back(object.key);
    return found;
  }

  TemporaryFolder folder_;
  const fs::path root_ = folder_.path() / "lake";
  LocalStore store_{root_, LocalStore::MissingFolder::IsError};
  Activity activity_;
};

TEST_F(LocalStoreTest, no_key_climbs_out_of_the_folder) {
  folder_.write("outside", "x");
  const ObjectInfo outside = *LocalStore(folder_.path(), LocalStore::MissingFolder::IsError).find("outside");
  for (const std::string& key :
       Keys{"../outside", "a/../../outside", "./a/file", "a//file", "/a/file", std::string("a/file\0x", 8)}) {
    EXPECT_EQ(keys(key), Keys{}) << key;
    EXPECT_FALSE(store_.find(key)) << key;
    EXPECT_THROW(store_.open({key, outside.size, outside.modified_nanos}), StaleObject) << key;
    EXPECT_THROW(store_.create(key, IfExists::Replace), SqlError) << key;
    store_.remove(key);
  }
  EXPECT_EQ(keys(".."), Keys{});
  EXPECT_EQ(keys(), Keys{"a/file"});
  EXPECT_TRUE(fs::exists(folder_.path() / "outside"));
}

TEST_F(LocalStoreTest, follows_links_and_lists_only_files) {
  fs::create_symlink("a/file", root_ / "to_file");
  fs::create_symlink("a", root_ / "to_folder");
  fs::create_symlink("nowhere", root_ / "broken");
  fs::create_symlink("itself", root_ / "itself");
  ASSERT_EQ(::mkfifo((root_ / "pipe").c_str(), 0600), 0);
  EXPECT_EQ(keys(), (Keys{"a/file", "to_file", "to_folder/file"}));
  EXPECT_EQ(store_.find("to_file")->size, 5U);
  store_.remove("to_folder");
  store_.remove("to_file");
  EXPECT_EQ(keys(), (Keys{"a/file", "to_folder/file"}));
}

TEST_F(LocalStoreTest, a_link_back_up_is_skipped_whatever_the_prefix) {
  folder_.write("lake/top", "");
  fs::create_symlink("..", root_ / "a/up");
  EXPECT_EQ(keys(), (Keys{"a/file", "top"}));
  EXPECT_EQ(keys("a/"), Keys{"a/file"});
  EXPECT_EQ(keys("a/up/"), Keys{});
  EXPECT_EQ(keys("a/up/a/"), Keys{});
}

TEST_F(LocalStoreTest, a_rewrite_in_place_stops_an_open_reader) {
  std::string bytes(5, '\0');
  for (const char* rewritten : {"abcde", "ab", "abcdefg"}) {
    fs::last_write_time(root_ / "a/file", fs::file_time_type::clock::now() - 1h);
    const std::unique_ptr<ObjectReader> reader = store_.open(*store_.find("a/file"));
    folder_.write("lake/a/file", rewritten);
    EXPECT_TRUE(fails_with("overwritten", [&] { reader->read(0, bytes); })) << rewritten;
  }
}

TEST_F(LocalStoreTest, a_change_of_permissions_is_not_a_rewrite) {
  const ObjectInfo object = *store_.find("a/file");
  fs::permissions(root_ / "a/file", fs::perms::owner_read);
  EXPECT_NO_THROW(store_.open(object));
}

TEST_F(LocalStoreTest, a_pipe_in_place_of_a_file_does_not_block) {
  const ObjectInfo object = *store_.find("a/file");
  fs::remove(root_ / "a/file");
  EXPECT_TRUE(fails_with("deleted", [&] { store_.open(object); }));
  ASSERT_EQ(::mkfifo((root_ / "a/file").c_str(), 0600), 0);
  EXPECT_TRUE(fails_with("overwritten", [&] { store_.open(object); }));
}

TEST_F(LocalStoreTest, a_failed_write_leaves_nothing_behind) {
  EXPECT_EQ(put(store_, "a/file", "x", IfExists::Keep), PutOutcome::AlreadyExists);
  EXPECT_TRUE(fails_with("is a folder", [&] { put(store_, "a", "x", IfExists::Keep); }));
  EXPECT_TRUE(fails_with("is a file", [&] { put(store_, "a/file/below", "x"); }));
  EXPECT_TRUE(fails_with("UTF-8", [&] { put(store_, "caf\xE9", "x"); }));
  EXPECT_EQ(std::ranges::distance(fs::recursive_directory_iterator(root_)), 2);
}

TEST_F(LocalStoreTest, a_name_that_is_not_utf8_is_reported) {
  folder_.write("lake/caf\xE9", "");
  EXPECT_TRUE(fails_with("caf\uFFFD", [&] { keys(); }));
}

TEST_F(LocalStoreTest, a_missing_folder_is_an_error_or_empty) {
  fs::remove_all(root_);
  EXPECT_TRUE(fails_with("No such file", [&] { keys(); }));
  EXPECT_TRUE(LocalStore(root_, LocalStore::MissingFolder::IsEmpty).list("a/", activity_).empty());
}

TEST(LocalPath, becomes_absolute_and_normal) {
  EXPECT_EQ(absolute_local_path("/a/./b/../c"), "/a/c");
  EXPECT_EQ(absolute_local_path("~x"), fs::current_path() / "~x");
  EXPECT_THROW(absolute_local_path(std::string("a\0b", 3)), SqlError);
}

}  // namespace
}  // namespace tarn::test
