// A PLC's OPC UA server, on node-opcua. `peers/__init__.py` gives the protocol.
const fs = require("node:fs");
const opcua = require("node-opcua");
const { obey, setup, written } = require("./commands");

const TYPES = { DINT: "Int32", REAL: "Float", INT: "Int16" };

function variant(tag, value) {
  const dataType = opcua.DataType[TYPES[tag.type]];
  if (tag.count === 1) return { dataType, value };
  return { dataType, arrayType: opcua.VariantArrayType.Array, value: Array(tag.count).fill(value) };
}

async function main() {
  const manager = (name) => new opcua.OPCUACertificateManager({ rootFolder: `${setup.folder}/${name}` });
  const [mode, policies] = setup.trusted
    ? ["SignAndEncrypt", ["Basic256Sha256", "Aes128_Sha256_RsaOaep", "Aes256_Sha256_RsaPss"]]
    : ["None", ["None"]];
  const server = new opcua.OPCUAServer({
    host: "127.0.0.1",
    hostname: "127.0.0.1",
    port: setup.port,
    securityModes: [opcua.MessageSecurityMode[mode]],
    securityPolicies: policies.map((name) => opcua.SecurityPolicy[name]),
    serverCertificateManager: manager("server"),
    userCertificateManager: manager("users"),
    certificateFile: `${setup.folder}/plc.pem`,
    privateKeyFile: `${setup.folder}/plc-key.pem`,
    serverInfo: { applicationUri: "urn:test:plc" },
    allowAnonymous: !setup.password,
    userManager: { isValidUser: (user, password) => password === setup.password },
  });
  await server.initialize();
  if (setup.trusted) {
    await server.serverCertificateManager.trustCertificate(fs.readFileSync(setup.trusted));
  }
  const space = server.engine.addressSpace;
  space.registerNamespace("urn:test:unused");
  const namespace = space.registerNamespace("urn:test:tags");
  const nodes = new Map();
  for (const tag of setup.tags) {
    const access = tag.written_by === "PLC" ? "CurrentRead" : "CurrentRead | CurrentWrite";
    const node = namespace.addVariable({
      organizedBy: space.rootFolder.objects,
      nodeId: tag.address,
      browseName: `${tag.lane} ${tag.name}`,
      dataType: TYPES[tag.type],
      valueRank: tag.count > 1 ? 1 : -1,
      accessLevel: access,
      userAccessLevel: access,
    });
    node.setValueFromSource(variant(tag, tag.start_value));
    node.on("value_changed", written);
    nodes.set(tag.address, [tag, node]);
  }
  await server.start();
  obey(
    (address) => {
      const { value } = nodes.get(address)[1].readValue().value;
      return typeof value === "number" ? value : Array.from(value);
    },
    (address, value) => {
      const [tag, node] = nodes.get(address);
      node.setValueFromSource(variant(tag, value));
    },
  );
}

main();
