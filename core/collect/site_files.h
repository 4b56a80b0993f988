#pragma once

#include "core/collect/export_folder.h"
#include "core/collect/slurm_queries.h"
#include "core/formats/clusters/slurm_site.h"

namespace signalbox::collect {

/// Writes every file of an export but its log. Where the site hides or refuses one, an older file stays, and a note
/// says what is lost.
class SiteFiles {
public:
    SiteFiles(const SlurmClient& client, const ExportFolder& folder, std::vector<std::string>& notes)
        : client_(client), folder_(folder), notes_(notes) {}

    /// The settings, nodes, partitions, QOS and associations, as they are today. Throws InputError, having changed
    /// nothing, if the folder holds the export of another cluster.
    void readPresent();
    /// The reservations and node events of this period, added to those that the folder has.
    void readPast(Time from, Time to);

    /// True if PrivateData has this word.
    [[nodiscard]] bool hides(std::string_view what) const { return config_.optionHas("privatedata", what); }
    [[nodiscard]] bool wroteAny() const { return wroteAny_; }

private:
    struct File {
        std::string_view name;
        std::string_view holds;
        std::string_view privateData; ///< The word of PrivateData that hides it.
        std::string_view mark;        ///< Text that every true answer has.
    };

    void readConfig();
    /// False, with a note, if the answer is of no use.
    bool accept(const File& file, const ProcessResult& answer);
    void replace(const File& file, const ProcessResult& answer);
    void addTo(const File& file, const ProcessResult& answer, std::vector<std::string_view> keyColumns);
    [[nodiscard]] ProcessResult ask(SlurmQuery query) const;

    const SlurmClient& client_;
    const ExportFolder& folder_;
    std::vector<std::string>& notes_;
    formats::SlurmSite config_;
    bool wroteAny_ = false;
};

} // namespace signalbox::collect
