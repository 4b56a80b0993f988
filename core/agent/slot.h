#pragma once

#include "core/posix/posix.h"

namespace signalbox::agent {

/// The life of a slot: a child of the agent that runs one job after another. As a subreaper it inherits whatever a job
/// leaves behind, so "no children" means that nothing of the job is left. It takes Launch, Stop, Limit and Data from
/// the socket, and answers with Ended, Data and Warning. If the agent dies it kills its job and returns. It must begin
/// in the agent's folder.
///
/// After a call it keeps the worker, until another kind of job comes, it has long been idle, or the slot exits.
void runSlot(posix::Fd socket);

} // namespace signalbox::agent
