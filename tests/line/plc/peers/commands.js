// The test's way into a peer's memory. `peers/__init__.py` gives the protocol.
const readline = require("node:readline");

exports.setup = JSON.parse(process.argv[2]);
let waiting = () => {};
exports.written = () => waiting();

exports.obey = (get, set) => {
  const lines = readline.createInterface({ input: process.stdin });
  lines.on("close", () => process.kill(process.pid, "SIGKILL"));
  lines.on("line", (line) => {
    const command = JSON.parse(line);
    for (const [address, value] of Object.entries(command.set)) set(address, value);
    waiting = () => {
      if (command.until && !get(command.until)) return;
      waiting = () => {};
      console.log(`=${JSON.stringify(command.get.map(get))}`);
    };
    waiting();
  });
  console.log("=[]");
};
