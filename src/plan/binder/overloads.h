// Chooses among the user-defined functions of one name.
#pragma once

#include "plan/binder/binder.h"

namespace tarn::plan {

struct ChosenFunction {
  ObjectPtr function;
  Exprs args;  // by parameter, not yet cast; null where the default applies
};

enum class CallKind : std::uint8_t { Scalar, Table, Procedure };

// Empty if no function has this name. Throws SqlError if none of them takes these arguments.
std::optional<ChosenFunction> choose_overload(Binder& binder, const ObjectName& name,
                                              const std::vector<ast::Argument>& written, const Scope& scope,
                                              CallKind kind);

}  // namespace tarn::plan
