// Which rows of a data file are deleted.
#pragma once

#include "base/variant.h"
#include "storage/object_store.h"

namespace tarn::delta {

struct DeletionVector {
  // From the descriptor of an action. `root` is the table's folder. Throws SqlError.
  static DeletionVector of_action(VariantView descriptor, const std::string& root, const ObjectStore& store);
  // With its file's path, this tells the versions of a data file apart. Empty if there is no descriptor.
  static std::string id_of(VariantView descriptor);

  // The numbers of the rows, from 0, in order. Throws StaleObject, or a SqlError that names the file.
  std::vector<std::uint64_t> read(const ObjectStore& store, std::string_view data_key) const;

  std::string id;
  ObjectInfo file;  // with no key, the vector is in the id
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t row_count = 0;
};

}  // namespace tarn::delta
