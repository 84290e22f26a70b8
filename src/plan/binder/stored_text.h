// Binding the text of a view, a function or a procedure in the middle of a statement.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "plan/binder/binder.h"
#include "plan/errors.h"
#include "plan/names.h"

namespace tarn::plan {

// Runs `step` in the object's schema, with its owner's rights and with none of the caller's names in sight.
template <class Step>
auto in_text_of(Binder& binder, const CatalogObject& object, const Step& step) {
  constexpr std::size_t kMostDepth = 100;
  const std::string_view noun = is_view(object.kind()) ? "View" : "Function";
  if (std::ranges::contains(binder.open_views, object.id)) {
    throw SqlError(errors::kInvalidQuery, fmt::format("{} '{}' refers to itself.", noun, object.name.sql()));
  }
  if (binder.open_views.size() >= kMostDepth) {
    throw SqlError(errors::kLimitExceeded,
                   fmt::format("{}s are nested too deeply: the limit is {}.", noun, kMostDepth));
  }
  const Inside within(binder.environment, object);
  auto common_tables = std::exchange(binder.common_tables, {});
  binder.open_views.push_back(object.id);
  try {
    auto result = step();
    binder.open_views.pop_back();
    binder.common_tables = std::move(common_tables);
    return result;
  } catch (const SqlError& error) {
    // Its position is in the object's text, not the statement's.
    const std::string kind = is_view(object.kind()) ? "view" : ascii_lower(kind_name(object.kind()));
    const bool is_guarded = hides_its_text(object, *binder.environment.session_rights);
    throw SqlError(error.kind(),
                   fmt::format("In {} '{}': {}", kind, object.name.sql(),
                               is_guarded ? "it is secure, and cannot be used. Its owner can see why." : error.what()));
  }
}

}  // namespace tarn::plan
