#include "commands/scripting/frame.h"

#include <fmt/format.h>

#include "plan/errors.h"

namespace tarn::scripting {

void Frame::declare(const Identifier& name, Slot slot) {
  if (!slots.try_emplace(name, std::move(slot)).second)
    throw SqlError(kScriptFault, fmt::format("Variable with name '{}' declared twice.", name.text()));
}

Slot* Frame::find(const Identifier& name) {
  for (Frame* frame = this; frame != nullptr; frame = frame->outer) {
    if (const auto found = frame->slots.find(name); found != frame->slots.end()) return &found->second;
  }
  return nullptr;
}

const Raised* Frame::being_handled() const {
  const Frame* frame = this;
  while (frame->handled == nullptr && frame->outer != nullptr) frame = frame->outer;
  return frame->handled;
}

SqlError Frame::not_declared(const Identifier& name, std::string_view kind) {
  if (find(name) != nullptr) return {kScriptFault, fmt::format("'{}' is no {}.", name.sql(), kind)};
  return errors::invalid_identifier(name.sql(), fmt::format(": no such {} is declared", kind));
}

}  // namespace tarn::scripting
