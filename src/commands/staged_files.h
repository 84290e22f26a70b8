// What PUT and GET have in common with the other ways to move a stage's files.
#pragma once

#include "formats/byte_stream.h"

namespace tarn {

// Returns their count. It does not commit.
std::uint64_t copy_bytes(ByteStream& source, ObjectWriter& target);

}  // namespace tarn
