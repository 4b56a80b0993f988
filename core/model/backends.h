#pragma once

// What the rest of Signalbox knows of a back end. The rows are in backends.cpp, and the code in core/backends.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace signalbox {

/// The position of a row in backendKinds(). Sessions store it.
enum class Backend : std::uint8_t {};

/// How the console gets to an endpoint, which also decides how files are copied there.
enum class Reach : std::uint8_t {
    ThisComputer,
    EachHost,  ///< By SSH, to one of `hosts` for each node.
    LoginHost, ///< By SSH to `login`; without one, on this computer.
    Service,   ///< Through a web service, so there is no shell there and rsync cannot be used.
};

/// A field of an endpoint that one back end brings. Its value is in Access::backendFields.
struct BackendField {
    enum class Type : std::uint8_t {
        Text,
        Arguments,  ///< A list of arguments of a program.
        JsonObject, ///< A map of any values, kept as JSON text.
    };
    /// Where the consent to a launch lists it. Moving a released field makes users consent again.
    enum class InConsent : std::uint8_t { AfterHosts, Last, No };

    std::string_view name;
    std::string_view summary;
    std::string_view example;
    Type type = Type::Text;
    InConsent inConsent = InConsent::AfterHosts;
    std::string_view remedyIfMissing; ///< If not empty, a live run requires the field.
    std::string_view title;           ///< Its label in a form. If empty, the name is shown as words.
};

struct BackendKind {
    std::string_view name;   ///< As an endpoint's `backend`.
    std::string_view title;  ///< For people. It is part of the fingerprint of a consent.
    std::string_view folder; ///< Of core/backends.
    Reach reach = Reach::ThisComputer;
    /// It keeps a queue of its own, and decides when and on which nodes a job starts.
    bool batchSystem = false;
    /// Jobs run under signalbox-agent, so they can be trainers and can be asked to checkpoint.
    bool agents = false;
    std::vector<BackendField> fields;
};

/// The first is the default.
std::span<const BackendKind> backendKinds();
std::vector<std::string_view> backendNames();
/// Throws InputError if there is none.
Backend backendNamed(std::string_view name);

/// What the `slurm` row becomes for an endpoint with pilots: agents run its tasks, and the scheduler places them.
const BackendKind& pilotKind();

/// Those of all rows, in order. Rows may share a field by giving it the same name; the first then describes it.
const std::vector<BackendField>& allBackendFields();

} // namespace signalbox
