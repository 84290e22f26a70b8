// Values between SQL and JavaScript. They travel as JSON, in which each array starts with a tag:
//   ["u"] undefined    ["n", text] a number    ["b", hex] bytes
//   ["a", ...] an array    ["o", key, value ...] an object
//   ["t", seconds, nanoseconds, scale, offset in minutes, text] an instant; from JavaScript, only the first two
#pragma once

#include "base/settings.h"
#include "base/variant.h"

namespace tarn::javascript {

void append_tagged(std::string& json, const Value& value, const SqlType& type, const Settings& settings);
// As a VARIANT. Throws SqlError if it is malformed.
Value untagged(VariantView tagged);
// For a message that tarn-js would not send of itself.
SqlError malformed_message();

}  // namespace tarn::javascript
