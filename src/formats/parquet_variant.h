// Parquet's binary encoding of VARIANT values, without shredding.
#pragma once

#include "base/variant.h"

namespace tarn {

// Throws SqlError if the bytes are malformed.
void append_parquet_variant(std::string_view metadata, std::string_view value, VariantBuilder& out);

}  // namespace tarn
