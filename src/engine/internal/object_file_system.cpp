#include "engine/internal/object_file_system.h"

#include <bit>

namespace tarn::engine {
namespace {

const std::string kObjectKey = "tarn_object";

class ObjectHandle final : public duckdb::FileHandle {
 public:
  ObjectHandle(duckdb::FileSystem& system, const std::string& path, duckdb::FileOpenFlags flags, SharedObject& object)
      : FileHandle(system, path, flags), object(object) {}
  void Close() override {}

  SharedObject& object;
};

class ObjectFileSystem final : public duckdb::FileSystem {
 public:
  std::string GetName() const override { return "TarnObjects"; }
  bool CanHandleFile(const std::string& path) override { return path.starts_with(kObjectFolder); }
  // COPY asks this of its target, which for Tarn is only a name.
  bool FileExists(const std::string&, duckdb::optional_ptr<duckdb::FileOpener>) override { return false; }
  bool CanSeek() override { return true; }
  // If not, the Parquet reader asks for whole column chunks at once.
  bool OnDiskFile(duckdb::FileHandle& handle) override {
    return !handle.Cast<ObjectHandle>().object.reader->is_remote();
  }
  duckdb::timestamp_t GetLastModifiedTime(duckdb::FileHandle&) override { return duckdb::timestamp_t(0); }

  std::int64_t GetFileSize(duckdb::FileHandle& handle) override {
    return static_cast<std::int64_t>(handle.Cast<ObjectHandle>().object.size);
  }

  void Read(duckdb::FileHandle& handle, void* buffer, std::int64_t size, duckdb::idx_t offset) override {
    const std::span out(static_cast<char*>(buffer), static_cast<std::size_t>(size));
    if (handle.Cast<ObjectHandle>().object.reader->read(offset, out) < out.size()) {
      throw duckdb::IOException("the data reaches beyond the end of the file");
    }
  }

 protected:
  bool SupportsOpenFileExtended() const override { return true; }

  duckdb::unique_ptr<duckdb::FileHandle> OpenFileExtended(const duckdb::OpenFileInfo& file, duckdb::FileOpenFlags flags,
                                                          duckdb::optional_ptr<duckdb::FileOpener>) override {
    if (!file.extended_info || !file.extended_info->options.contains(kObjectKey) || flags.OpenForWriting()) {
      throw duckdb::PermissionException("files are read through stages");
    }
    const std::uintptr_t address = file.extended_info->options.at(kObjectKey).GetPointer();
    return duckdb::make_uniq<ObjectHandle>(*this, file.path, flags, *std::bit_cast<SharedObject*>(address));
  }
};

}  // namespace

duckdb::OpenFileInfo SharedObject::open_info() {
  // One path for all: DuckDB keeps an entry for each path that it has seen, even with its cache off.
  duckdb::OpenFileInfo info(std::string(kObjectFolder) + "file");
  info.extended_info = duckdb::make_shared_ptr<duckdb::ExtendedOpenFileInfo>();
  info.extended_info->options[kObjectKey] = duckdb::Value::POINTER(std::bit_cast<std::uintptr_t>(this));
  return info;
}

duckdb::unique_ptr<duckdb::FileSystem> make_object_file_system() { return duckdb::make_uniq<ObjectFileSystem>(); }

}  // namespace tarn::engine
