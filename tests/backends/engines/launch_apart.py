"""launch_apart.py PORT COMMAND...: runs a daemon in a network of its own, listening in ours.

A second Docker daemon would otherwise delete the first one's bridge.
"""

import os
import socket
import sys

listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
os.set_inheritable(listener.fileno(), True)
assert listener.fileno() == 3  # where systemd would pass it
# Like any host, it has an interface besides loopback.
script = 'ip link add type veth && LISTEN_FDS=1 LISTEN_PID=$$ exec "$@"'
os.execvp("unshare", ["unshare", "--net", "sh", "-c", script, "sh", *sys.argv[2:]])
