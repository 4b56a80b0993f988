#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

bool isDeltaEndpoints(Input& input, FileKind expected);
Contents readDeltaEndpoints(const Reading& reading);
Contents readAlibabaNodes(const Reading& reading);
Contents readMuriCluster(const Reading& reading);

bool isSlurmConf(Input& input, FileKind expected);
Contents readSlurmConf(const Reading& reading);
bool isScontrol(Input& input, FileKind expected);
Contents readScontrol(const Reading& reading);
bool isSinfo(Input& input, FileKind expected);
Contents readSinfo(const Reading& reading);

} // namespace signalbox::formats
