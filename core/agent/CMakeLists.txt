# Links nothing, so that the agent is one static file.
signalbox_library(agent)
