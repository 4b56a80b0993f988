# Links no outside library, so that the agent is one static file.
signalbox_library(agent USES signalbox_posix)
