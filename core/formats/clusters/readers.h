#pragma once

#include "core/formats/reading.h"

namespace signalbox::formats {

Contents readDeltaEndpoints(const Reading& reading);
Contents readAlibabaNodes(const Reading& reading);
Contents readMuriCluster(const Reading& reading);

Contents readSlurmConf(const Reading& reading);
Contents readScontrol(const Reading& reading);
Contents readSinfo(const Reading& reading);

} // namespace signalbox::formats
