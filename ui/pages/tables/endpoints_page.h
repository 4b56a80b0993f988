#pragma once

#include "core/analysis/snapshot.h"
#include "ui/pages/common/page.h"

namespace signalbox::ui {

class ElidedLabel;
class RecordTable;

/// The endpoints, above their nodes: all of them, or those of the selected endpoint.
class EndpointsPage : public Page {
public:
    explicit EndpointsPage(PageContext& context);

    void present(const SnapshotPtr& snapshot) override;
    void reset() override;

private:
    void followSelection();

    RecordTable* endpoints_;
    RecordTable* nodes_;
    ElidedLabel* nodesHeading_;
};

} // namespace signalbox::ui
