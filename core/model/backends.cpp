#include "core/model/backends.h"

#include "core/model/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace signalbox {

std::span<const BackendKind> backendKinds() {
    using Type = BackendField::Type;
    using InConsent = BackendField::InConsent;
    // A new row goes at the end, since sessions store a row's position.
    static const std::vector<BackendKind> kinds{
        {.name = "local", .title = "this computer", .folder = "agent", .reach = Reach::ThisComputer, .agents = true},
        {.name = "ssh", .title = "SSH", .folder = "agent", .reach = Reach::EachHost, .agents = true},
        {.name = "slurm",
         .title = "Slurm",
         .folder = "slurm",
         .reach = Reach::LoginHost,
         .batchSystem = true,
         .fields = {{"account", "The account to charge", "physics"},
                    {.name = "qos", .summary = "The quality of service", .example = "normal", .title = "QOS"},
                    {"constraint", "The node features that its jobs ask for", "avx2", Type::Text, InConsent::No},
                    {.name = "gpu_type",
                     .summary = "The type of GPU that its jobs ask for",
                     .example = "a100",
                     .inConsent = InConsent::No,
                     .title = "GPU type"},
                    {.name = "sbatch_args",
                     .summary = "Passed to sbatch as they are",
                     .example = "--exclusive",
                     .type = Type::Arguments,
                     .title = "More sbatch options"}}},
        {.name = "globus",
         .title = "Globus Compute",
         .folder = "globus",
         .reach = Reach::Service,
         .fields = {{.name = "id",
                     .summary = "The Compute endpoint's UUID",
                     .remedyIfMissing = "Give the UUID of its Globus Compute endpoint.",
                     .title = "Endpoint ID"},
                    {.name = "user_endpoint_config",
                     .summary = "Values for the endpoint's template",
                     .example = "{account: physics}",
                     .type = Type::JsonObject,
                     .inConsent = InConsent::Last,
                     .title = "User configuration"},
                    {"collection", "The Transfer collection's UUID"},
                    {"collection_root", "The host's folder that is / in the collection", "/projects", Type::Text,
                     InConsent::Last}}},
    };
    return kinds;
}

std::vector<std::string_view> backendNames() {
    std::vector<std::string_view> names(backendKinds().size());
    std::ranges::transform(backendKinds(), names.begin(), &BackendKind::name);
    return names;
}

Backend backendNamed(std::string_view name) {
    const std::span<const BackendKind> kinds = backendKinds();
    const auto found = std::ranges::find(kinds, name, &BackendKind::name);
    if (found == kinds.end()) {
        throw InputError(fmt::format("there is no back end named '{}'", name), "Check the spelling.");
    }
    return static_cast<Backend>(found - kinds.begin());
}

const BackendKind& pilotKind() {
    static const BackendKind kind = [] {
        BackendKind slurm = backendKinds()[std::to_underlying(backendNamed("slurm"))];
        slurm.title = "Slurm, in pilot jobs";
        slurm.folder = "pilot";
        slurm.batchSystem = false;
        slurm.agents = true;
        return slurm;
    }();
    return kind;
}

const std::vector<BackendField>& allBackendFields() {
    static const std::vector<BackendField> all = [] {
        std::vector<BackendField> fields;
        for (const BackendKind& kind : backendKinds()) {
            for (const BackendField& field : kind.fields) {
                if (std::ranges::count(fields, field.name, &BackendField::name) == 0) {
                    fields.push_back(field);
                }
            }
        }
        return fields;
    }();
    return all;
}

} // namespace signalbox
