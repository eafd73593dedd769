"""Stands for a fork of the server: it passes signals on to the fork, and ends as the fork does."""

import json
import os
import signal
import socket
import sys

address, *arguments = sys.argv[1:]
lifeline, _held_until_the_end = os.pipe()
connection = socket.socket(socket.AF_UNIX)
connection.connect(address)
socket.send_fds(connection, [b"."], [0, 1, 2, lifeline, os.open(".", os.O_RDONLY)])
connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")

replies = connection.makefile()
fork = int(replies.readline())
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda number, frame: os.kill(fork, number))
status = int(replies.readline())
if status < 0:
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)
sys.exit(status)
