"""The six tools that an agent is given."""

from vmem.servers.tools import read, write

TOOLS = (write.SAVE, read.RECALL, read.GET, write.EDIT, write.FORGET, read.LIST)
