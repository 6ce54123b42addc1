# SPDX-License-Identifier: GPL-2.0-or-later
"""Server NICs that QEMU lacks, played for its vfio-user-pci. docs/drivers.md describes them."""
import contextlib
import json
import selectors
import socket
import tempfile
import threading
import time

from .bnxt import Bnxt, BnxtP5
from .ena import Ena
from .gve import Gve
from .i40e import I40e
from .iavf import Iavf
from .ice import Ice
from .mlx5 import Mlx5

# By "#: nic=", and then by "#: nic_options=".
MODELS = {"ena": {"": Ena}, "mlx5_core": {"": Mlx5}, "i40e": {"": I40e}, "iavf": {"": Iavf},
          "ice": {"": Ice}, "bnxt_en": {"": Bnxt, "p5": BnxtP5}, "gve": {"": Gve}}
TICK_SECONDS = 0.5


class Pair(contextlib.ExitStack):
    """eth0 and peer0, wired to each other.

    They are served on a thread of their own, as a CPU that QEMU stops may be waiting for a reply.
    """

    def __init__(self, settings):
        super().__init__()
        self.nic = MODELS[settings["nic"]][settings["nic_options"]](1)
        self.peer = MODELS[settings["peer_nic"]][""](2)
        self.nic.peer, self.peer.peer = self.peer, self.nic
        self.lock, self.ended, self.error = threading.Lock(), threading.Event(), None
        self.folder = self.enter_context(tempfile.TemporaryDirectory())
        self.selector = self.enter_context(selectors.DefaultSelector())
        self.listeners = []
        for number, nic in enumerate((self.nic, self.peer)):
            self.callback(nic.close)
            listener = self.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(f"{self.folder}/{number}")
            listener.listen()
            self.listeners.append(listener)
            self.selector.register(listener, selectors.EVENT_READ, nic)
        thread = threading.Thread(target=self._serve)
        thread.start()
        self.callback(thread.join)
        self.callback(self.ended.set)

    def device(self, number, slot):
        """The value of QEMU's -device."""
        return json.dumps({"driver": "vfio-user-pci", "addr": str(slot), "x-msg-timeout": 30000,
                           "socket": {"type": "unix", "path": f"{self.folder}/{number}"}})

    @contextlib.contextmanager
    def held_still(self):
        """Once the CPUs have stopped. It first finishes what they asked for, as a real one does."""
        time.sleep(0.3)
        with self.lock:
            yield

    def _serve(self):
        next_tick = 0
        try:
            while not self.ended.is_set():
                ready = self.selector.select(TICK_SECONDS)
                with self.lock:
                    for key, _ in ready:
                        self._answer(key.fileobj, key.data)
                    if time.monotonic() >= next_tick:
                        next_tick = time.monotonic() + TICK_SECONDS
                        self.nic.tick()
                        self.peer.tick()
        except Exception as error:
            self.error = error
            raise

    def _answer(self, channel, nic):
        if channel in self.listeners:
            self.selector.register(self.enter_context(channel.accept()[0]), selectors.EVENT_READ,
                                   nic)
        elif not nic.serve(channel):
            self.selector.unregister(channel)
