// Drawing from sequences.
#include <fmt/format.h>

#include "plan/binder/binder.h"
#include "plan/names.h"

namespace tarn::plan {

ExprPtr next_value(Binder& binder, const CatalogObject& sequence) {
  const auto body = [definition = sequence.as<SequenceDefinition>(),
                     counter = binder.environment.catalog.sequence_counter(sequence)](
                        std::span<const ColumnView>, std::size_t rows, ColumnWriter& out) {
    const Int128 drawn = counter->fetch_add(static_cast<std::int64_t>(rows));
    for (std::size_t row = 0; row < rows; ++row) {
      const Int128 value = definition.start + (drawn + row) * definition.step;
      if (!fits_int64(value)) throw SqlError(errors::kNumberOutOfRange, "The sequence has run out of 64-bit values.");
      out.set_integer(row, value);
    }
  };
  return kernel_call(SqlType::number(), fmt::format("next value {}", binder.next_serial++),
                     {.body = body, .is_volatile = true}, {});
}

ExprPtr bind_next_value(Binder& binder, const ObjectName& name) {
  if (name.parts.size() < 2 || name.last().text() != "NEXTVAL") return nullptr;
  const ObjectName sequence_name{{name.parts.begin(), name.parts.end() - 1}};
  const ObjectPtr sequence = Names(binder.environment).find(ObjectKind::Sequence, sequence_name);
  if (!sequence) return nullptr;
  binder.environment.rights->require(Privilege::Usage, *sequence);
  return next_value(binder, *sequence);
}

}  // namespace tarn::plan
