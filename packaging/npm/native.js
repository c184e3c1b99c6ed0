// @ts-check
const fs = require("node:fs");
const path = require("node:path");

/**
 * The binary for this machine. Ends the process if the package has none.
 * @returns {string}
 */
module.exports = function native() {
  const platform = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "clawdoctor.exe" : "clawdoctor";
  const binary = path.join(__dirname, "native", platform, name);
  if (!fs.existsSync(binary)) {
    console.error(`error: this package has no clawdoctor for ${platform}; build it from source with cargo`);
    process.exit(2);
  }
  return binary;
};
