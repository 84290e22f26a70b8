// Files by key, wherever they live. Every byte of users' data goes through this interface.
// A store and its readers may be used by many threads at once. Failures throw SqlError.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/activity.h"

namespace tarn {

// One version of a file.
struct ObjectInfo {
  std::string key;
  std::uint64_t size = 0;
  std::int64_t modified_nanos = 0;
  std::string etag;  // differs between versions
  std::string md5;   // in hex, or what a bucket gives in its place; empty if it takes reading the file to know
};

// The version that was asked for is no longer there.
class StaleObject : public SqlError {
 public:
  StaleObject(const std::string& key, bool deleted);
  bool deleted() const { return deleted_; }

 private:
  bool deleted_;
};

class ObjectReader {
 public:
  virtual ~ObjectReader() = default;
  // Fills `out`, unless the file ends first. Throws StaleObject rather than return another version's bytes.
  virtual std::size_t read(std::uint64_t offset, std::span<char> out) const = 0;
  // Then each read may cost a round trip, and a few large ones are better than many small.
  virtual bool is_remote() const { return false; }
};

enum class IfExists : std::uint8_t { Keep, Replace };
enum class PutOutcome : std::uint8_t { Stored, AlreadyExists };

// Nothing is visible until `commit`, and then all of it is, durably.
class ObjectWriter {
 public:
  virtual ~ObjectWriter() = default;
  // Makes the calls below give up waiting once it is cancelled. The file of a cancelled commit may still appear.
  virtual void heed(const Activity& /*activity*/) {}
  virtual void write(std::string_view bytes) = 0;
  // What it keeps in memory until the commit.
  virtual std::size_t held_bytes() const { return 0; }
  virtual PutOutcome commit() = 0;
};

enum class ReadOrder : std::uint8_t { FromStart, FooterFirst };

// Opens files that were announced, and so may have been fetched already.
class ReadPlan {
 public:
  virtual ~ReadPlan() = default;
  virtual std::shared_ptr<const ObjectReader> open(const ObjectInfo& object) = 0;
};

class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  // The files whose keys start with `prefix`, at any depth, sorted by key bytes. A folder's marker is no file.
  virtual std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const = 0;
  virtual std::optional<ObjectInfo> find(const std::string& key) const = 0;
  // Those of the files that exist, in the order given. A bucket is asked for many at once.
  virtual std::vector<ObjectInfo> find_all(const std::vector<std::string>& keys, const Activity& activity) const;
  // It, or the first read, throws StaleObject.
  virtual std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const = 0;
  // For files that will be read in about this order. The arguments must outlive the plan and its readers.
  virtual std::unique_ptr<ReadPlan> plan_reads(std::vector<const ObjectInfo*> files, ReadOrder order,
                                               const Activity& activity) const;
  virtual std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const = 0;
  // A missing file is no error.
  virtual void remove(const std::string& key) const = 0;
  // It stops at the first failure. A bucket is asked for many at once.
  virtual void remove_all(const std::vector<std::string>& keys, const Activity& activity) const;
  virtual std::string url(std::string_view key) const = 0;
  // A link that anyone may download from. Empty if this store, or its credentials, cannot sign one.
  virtual std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) const;
  // The folder whose changes are this store's, ending in a slash. Empty for a real bucket.
  virtual std::optional<std::string> local_folder() const { return std::nullopt; }
};

// In hex. Reads the whole file, unless `object` has it; empty if that version is gone.
std::optional<std::string> content_md5(const ObjectStore& store, const ObjectInfo& object, Activity& activity);

}  // namespace tarn
