#include "core/run/file_names.h"

#include <QCryptographicHash>

#include <algorithm>

namespace signalbox {

std::string fileStemFor(std::string_view name) {
    std::string stem(name.substr(0, 40));
    std::ranges::replace_if(stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    return stem;
}

std::string shortDigest(std::string_view text) {
    return QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex().left(12).toStdString();
}

} // namespace signalbox
