#pragma once

// The output of other programs that no reader takes, and that could pass for a table or a list of commands.

#include "core/formats/text/source.h"

namespace signalbox::formats {

bool isOtherProgramsOutput(const Source& source);
/// Throws InputError, naming the program, if the text is such output.
void refuseOtherProgramsOutput(const Source& source);

} // namespace signalbox::formats
