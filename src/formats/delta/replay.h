// Adds up the actions of a Delta log, oldest first. Failures throw SqlError.
#pragma once

#include <map>

#include "formats/delta/deletion_vector.h"
#include "formats/delta/schema.h"

namespace tarn::delta {

// From an `add` action.
struct AddedFile {
  std::string partition_values;  // encoded, as the log spells them
  std::string statistics;        // encoded, or empty
  std::optional<DeletionVector> vector;
  bool is_outside = false;  // then its key is the path as it was written
};

// What the actions did to one path.
struct FileFate {
  std::optional<AddedFile> live;
  bool was_added = false;
  std::vector<std::string> removed_vectors;  // by id, before any `add`

  // Whether they end the version of the file that was live before them.
  bool ends(const std::string& vector_id) const;
};

struct Replay {
  // `action` is the value of the member `kind` in a line of the log. Unknown kinds are ignored.
  void apply(std::string_view kind, VariantView action);
  // For the end: a later protocol may have dropped a feature.
  void require_known_protocol() const;

  const ObjectStore& store;
  std::string root;
  std::optional<Metadata> metadata;
  std::string protocol;                   // encoded, or empty
  std::map<std::string, FileFate> files;  // by key
};

}  // namespace tarn::delta
