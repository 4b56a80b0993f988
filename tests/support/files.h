#pragma once

#include <QTemporaryDir>

#include <filesystem>
#include <string>
#include <string_view>

namespace signalbox::test {

/// A path inside the checkout.
std::filesystem::path sourcePath(std::string_view relative);

/// A built program, such as "signalbox".
std::filesystem::path programPath(std::string_view name);

/// A path in the optional folder of public traces and reference cases: $SIGNALBOX_SHARED, else "shared" beside the
/// checkout.
std::filesystem::path sharedPath(std::string_view relative);

std::string readFile(const std::filesystem::path& path);

/// A temporary folder that is removed with this object.
class Scratch {
public:
    [[nodiscard]] std::filesystem::path path(std::string_view name = {}) const;
    /// Creates the file, and its folder, and returns its path.
    std::filesystem::path write(std::string_view name, std::string_view content) const;

private:
    QTemporaryDir folder_;
};

} // namespace signalbox::test

/// Skips the test where the public data is not at hand.
#define REQUIRE_SHARED(relative)                                                                                       \
    do {                                                                                                               \
        if (!std::filesystem::exists(::signalbox::test::sharedPath(relative))) {                                       \
            QSKIP("needs public data that is not part of the project; point SIGNALBOX_SHARED at it");                  \
        }                                                                                                              \
    } while (false)
