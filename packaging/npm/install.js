// @ts-check
// Puts the binary in the launcher's place, so that clawdoctor starts at once, and starts when Node is broken.
const fs = require("node:fs");
const path = require("node:path");

const binary = require("./native.js")();
// On Windows, and under other package managers, the command is a wrapper that hands the launcher to Node.
const isLinked = process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/");

if (isLinked) {
  const launcher = path.join(__dirname, "bin", "clawdoctor");
  fs.copyFileSync(binary, `${launcher}.new`);
  fs.renameSync(`${launcher}.new`, launcher);
}
