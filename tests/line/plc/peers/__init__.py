"""PLCs made of other people's protocol stacks, each in a process of its own.

A peer learns its tags from Catchline's tag list. It then takes one JSON command a line: it sets
`set`, waits until the tag `until` is not 0, and prints "=" and the values of `get`.
"""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
COMMANDS = {
    "opcua": ["node", HERE / "opcua.js"],
    "s7": ["node", HERE / "s7.js"],
    "logix": [sys.executable, HERE / "logix.py"],
}


class Peer:
    def __init__(self, kind, port, tags, folder, **options):
        assert (HERE / "node_modules").is_dir(), "Run scripts/install-peers.sh."
        if kind == "opcua" and not (folder / "plc.pem").exists():
            make_certificate(folder, "plc")
        self.tags = [{key: tag[key] for key in tag if key != "meaning"} for tag in tags]
        setup = {"port": port, "tags": self.tags, "folder": str(folder), **options}
        self._process = subprocess.Popen(
            [*COMMANDS[kind], json.dumps(setup)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._reply()

    def exchange(self, values, addresses=(), until=None):
        command = {"set": values, "get": list(addresses), "until": until}
        print(json.dumps(command), file=self._process.stdin, flush=True)
        return self._reply()

    def close(self):
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()
        self._process.stdout.close()

    def _reply(self):
        return next(json.loads(line[1:]) for line in self._process.stdout if line.startswith("="))


def make_certificate(folder, name):
    words = (
        f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}-key.pem -out {name}.pem"
    )
    names = "subjectAltName=URI:urn:test:plc,IP:127.0.0.1"
    command = ["openssl", *words.split(), "-addext", names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
