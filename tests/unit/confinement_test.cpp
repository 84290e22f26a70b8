#include "storage/confinement.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <thread>

#include "storage/local_store.h"
#include "support/failure.h"
#include "support/memory_store.h"
#include "support/temporary_folder.h"

namespace tarn::test {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string>;

class ConfinementTest : public testing::Test {
 protected:
  ConfinementTest() {
    for (const char* file : {"allowed/a/file", "allowed/lake/key", "allowed-not/file", "also/file", "private/file"}) {
      folder_.write(file, file);
    }
    confinement_ = std::make_shared<Confinement>(Keys{allowed_, top_ / "also/"}, allowed_ / "lake");
    store_ = std::make_unique<LocalStore>(allowed_, LocalStore::MissingFolder::IsError, confinement_);
  }

  Keys keys(std::string_view prefix = "") {
    Keys found;
    for (const ObjectInfo& object : store_->list(prefix, activity_)) found.push_back(object.key);
    return found;
  }

  std::string read(const std::string& key) const {
    const std::optional<ObjectInfo> object = store_->find(key);
    std::string bytes(object ? object->size : 0, '\0');
    if (object) store_->open(*object)->read(0, bytes);
    return bytes;
  }

  void expect_refused(const std::string& key) {
    SCOPED_TRACE(key);
    EXPECT_TRUE(fails_with("--allow-local", [&] { keys(key); }));
    EXPECT_TRUE(fails_with("--allow-local", [&] { store_->find(key); }));
    EXPECT_TRUE(fails_with("--allow-local", [&] { store_->open({key}); }));
    EXPECT_TRUE(fails_with("--allow-local", [&] { put(*store_, key, "changed", IfExists::Replace); }));
    EXPECT_TRUE(fails_with("--allow-local", [&] { store_->remove(key); }));
  }

  std::ptrdiff_t entries_in(const char* folder) const {
    return std::ranges::distance(fs::recursive_directory_iterator(top_ / folder));
  }

  TemporaryFolder folder_;
  const fs::path top_ = folder_.path();
  const fs::path allowed_ = top_ / "allowed";
  std::shared_ptr<const Confinement> confinement_;
  std::unique_ptr<LocalStore> store_;
  Activity activity_;
};

TEST_F(ConfinementTest, allows_paths_by_where_they_lead) {
  fs::create_symlink("allowed/a", top_ / "way_in");
  fs::create_symlink("../private/missing", allowed_ / "dangling");
  for (const char* path : {"allowed", "allowed/a/", "allowed/not/yet", "also", "way_in", "allowed/a/.."}) {
    EXPECT_TRUE(confinement_->allows(top_ / path)) << path;
  }
  for (const char* path : {"", "/", "allowed/..", "allowed-not", "allowed/../private", "missing", "allowed/dangling",
                           "allowed/lake", "allowed/lake/not/yet", "way_in/../.."}) {
    EXPECT_FALSE(confinement_->allows(top_ / path)) << path;
  }
}

TEST_F(ConfinementTest, follows_links_that_stay_inside) {
  fs::create_symlink("a/file", allowed_ / "relative");
  fs::create_symlink(allowed_ / "a", allowed_ / "absolute");
  fs::create_symlink("../also", allowed_ / "across");
  fs::create_symlink("itself", allowed_ / "itself");
  EXPECT_EQ(keys(), (Keys{"a/file", "absolute/file", "across/file", "relative"}));
  EXPECT_EQ(read("relative"), "allowed/a/file");
  put(*store_, "across/new/file", "x");
  EXPECT_EQ(fs::file_size(top_ / "also/new/file"), 1U);
  store_->remove("across/new/file");
  EXPECT_TRUE(fs::is_empty(top_ / "also/new"));
}

TEST_F(ConfinementTest, follows_no_link_out) {
  fs::create_symlink("../private", allowed_ / "relative");
  fs::create_symlink(top_ / "private", allowed_ / "absolute");
  fs::create_symlink("../private/file", allowed_ / "to_file");
  fs::create_symlink("to_file", allowed_ / "chained");
  fs::create_symlink("../private/missing", allowed_ / "dangling");
  EXPECT_EQ(keys(), Keys{"a/file"});
  for (const char* key : {"relative/file", "absolute/file", "relative/new/file", "to_file", "chained", "dangling"}) {
    expect_refused(key);
  }
  EXPECT_EQ(entries_in("private"), 1);
  EXPECT_EQ(fs::file_size(top_ / "private/file"), std::string_view("private/file").size());
}

TEST_F(ConfinementTest, never_enters_the_hidden_folder) {
  fs::create_symlink("../lake/key", allowed_ / "a/key");
  EXPECT_EQ(keys(), Keys{"a/file"});
  for (const char* key : {"lake", "lake/key", "lake/new", "a/key"}) expect_refused(key);
  fs::rename(allowed_ / "lake", allowed_ / "moved");
  expect_refused("moved/key");
  EXPECT_EQ(entries_in("allowed/moved"), 1);
}

TEST_F(ConfinementTest, a_folder_that_becomes_a_link_during_a_write_gets_nothing) {
  const std::unique_ptr<ObjectWriter> writer = store_->create("a/new", IfExists::Replace);
  writer->write("x");
  fs::rename(allowed_ / "a", allowed_ / "b");
  fs::create_symlink("../private", allowed_ / "a");
  EXPECT_TRUE(fails_with("--allow-local", [&] { writer->commit(); }));
  EXPECT_EQ(entries_in("private"), 1);
}

TEST_F(ConfinementTest, a_link_that_keeps_changing_never_shows_what_is_outside) {
  const std::jthread flipper([&](const std::stop_token& stop) {
    for (bool inside = true; !stop.stop_requested(); inside = !inside) {
      fs::create_symlink(inside ? "a" : "../private", allowed_ / "next");
      fs::rename(allowed_ / "next", allowed_ / "flips");
    }
  });
  for (int reads = 0; reads < 2000;) {
    const FileDescriptor file(confinement_->open(allowed_ / "flips/file", O_RDONLY), "");
    if (!file.is_open()) continue;
    std::string bytes(7, '\0');
    file.read_at(0, bytes);
    ASSERT_EQ(bytes, "allowed");
    ++reads;
  }
}

TEST_F(ConfinementTest, an_allowed_folder_must_exist) {
  EXPECT_TRUE(fails_with("No such file", [&] { Confinement({top_ / "missing"}, allowed_); }));
  EXPECT_TRUE(fails_with("Not a directory", [&] { Confinement({top_ / "also/file"}, allowed_); }));
  EXPECT_FALSE(Confinement({}, allowed_ / "lake").allows(allowed_));
  EXPECT_TRUE(Confinement({"/"}, allowed_ / "lake").allows(allowed_));
}

}  // namespace
}  // namespace tarn::test
