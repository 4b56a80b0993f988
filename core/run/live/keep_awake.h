#pragma once

#include <QObject>

#include <functional>

namespace signalbox {

/// Holds logind's lock against sleep for as long as `owner` and this process live. If it cannot, `warn` says so.
void keepAwake(QObject& owner, std::function<void(std::string)> warn);

} // namespace signalbox
