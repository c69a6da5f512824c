// A Siemens PLC's data blocks, on Snap7's own server. `peers/__init__.py` gives the protocol.
const { S7Server } = require("node-snap7");
const { obey, setup, written } = require("./commands");

const blocks = new Map();
const places = new Map();
for (const tag of setup.tags) {
  const [db, start] = tag.address.match(/^DB(\d+)\.DBD(\d+)$/).slice(1).map(Number);
  if (!blocks.has(db)) blocks.set(db, Buffer.alloc(4096));
  const type = tag.type === "REAL" ? "FloatBE" : "Int32BE";
  const offsets = Array.from({ length: tag.count }, (_, index) => start + 4 * index);
  places.set(tag.address, { block: blocks.get(db), type, offsets });
}

function get(address) {
  const { block, type, offsets } = places.get(address);
  const values = offsets.map((offset) => block[`read${type}`](offset));
  return values.length > 1 ? values : values[0];
}

function set(address, value) {
  const { block, type, offsets } = places.get(address);
  block[`write${type}`](value, offsets[0]);
}

for (const tag of setup.tags) set(tag.address, tag.start_value);

const server = new S7Server();
server.SetParam(server.LocalPort, setup.port);
// With no tags, the server itself answers that there is no such block.
server.SetResourceless(setup.tags.length > 0);
server.on("readWrite", (sender, operation, { DBNumber, Start, Size }, buffer, reply) => {
  const block = blocks.get(DBNumber);
  if (operation === server.operationRead) {
    block.copy(buffer, 0, Start, Start + Size);
    return reply(buffer);
  }
  buffer.copy(block, Start);
  reply();
  written();
});
server.StartTo("127.0.0.1", (error) => {
  if (error) throw new Error(server.ErrorText(error));
  obey(get, set);
});
