// perfetto.js ENGINE_FOLDER: runs Perfetto's WebAssembly trace processor as if in a web worker.
// It gets all of stdin as a TraceProcessorRpcStream, and its replies go to stdout.
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const folder = process.argv[2];
const read = (name) => fs.readFileSync(path.join(folder, path.basename(name)));

class XMLHttpRequest {
  open(_method, url) {
    this.url = url;
  }
  send() {
    this.status = 200;
    this.response = new Uint8Array(read(this.url)).buffer;
  }
}

const worker = vm.createContext({
  XMLHttpRequest,
  WorkerGlobalScope: class {},
  location: { href: "http://localhost/engine_bundle.js" },
  console: new console.Console(process.stderr),
  crypto: require("crypto").webcrypto,
  performance,
  setTimeout,
  clearTimeout,
  TextDecoder,
  TextEncoder,
  Uint8Array,
});
worker.self = worker;
vm.runInContext(read("engine_bundle.js").toString(), worker);

// The engine finishes starting in a promise callback.
setImmediate(() => {
  const port = { postMessage: (reply) => process.stdout.write(reply) };
  worker.onmessage({ data: port });
  port.onmessage({ data: fs.readFileSync(0) });
});
