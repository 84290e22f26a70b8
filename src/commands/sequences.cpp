#include "commands/sequences.h"

namespace tarn {

void apply_options(SequenceDefinition& sequence, const Options& options, bool creating) {
  constexpr std::int64_t kLargestStep = INT32_MAX;
  for (const Option& option : options) {
    if (option.name == "START" && creating) {
      sequence.start = option.as_integer(INT64_MIN, INT64_MAX);
    } else if (option.name == "INCREMENT") {
      const std::int64_t step = option.as_integer(-kLargestStep, kLargestStep);
      if (step == 0) throw option.invalid("a number other than 0");
      // The next value stays what it was going to be.
      const Int128 start = sequence.start + Int128{sequence.drawn} * (sequence.step - step);
      if (!fits_int64(start)) throw option.invalid("a step that keeps the sequence in range");
      sequence.start = static_cast<std::int64_t>(start);
      sequence.step = step;
    } else if (option.name == "ORDER") {
      sequence.ordered = option.as_bool();
    } else {
      throw errors::unknown_option(option.name, "SEQUENCE").at(option.span);
    }
  }
}

}  // namespace tarn
