// Finds and reads the options of a statement, whatever its kind of object.
#pragma once

#include "commands/command.h"

namespace tarn {

SqlError missing_option(std::string_view name);

// Null if it is not there.
const Option* option_named(const Options& options, std::string_view name);
const Option& required_option(const Options& options, std::string_view name);
// Takes it out. Empty if it is not there.
std::optional<Option> take_option(Options& options, std::string_view name);
Option take_required_option(Options& options, std::string_view name);

// Throws SqlError unless all of its string matches the regular expression.
const std::string& text_of_shape(const Option& option, std::string_view shape, std::string_view example);
// What holds the name in FILE_FORMAT = name or (FORMAT_NAME = name). Null for (TYPE = ... options).
const Option* format_name_in(const Option& file_format);
// The FILES of a COPY.
std::vector<std::string> read_file_names(const Option& option);

}  // namespace tarn
