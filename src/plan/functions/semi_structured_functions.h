// The parts of the semi-structured family that have files of their own.
#pragma once

#include "plan/functions/function.h"

namespace tarn::plan {

void add_array_functions(FunctionRegistry& functions);
void add_map_functions(FunctionRegistry& functions);
void add_object_functions(FunctionRegistry& functions);
// TYPEOF, IS_ARRAY, AS_ARRAY and their kin.
void add_variant_type_functions(FunctionRegistry& functions);

std::string encode_array(std::span<const VariantView> elements);

enum class ListedKeys : std::uint8_t { Delete, Pick };
// Of an object and an array of keys.
Kernel member_filter(ListedKeys action);

}  // namespace tarn::plan
