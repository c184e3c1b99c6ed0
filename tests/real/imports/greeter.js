// A migration provider that exists only as an OpenClaw plugin. It imports one file.
const fs = require("node:fs");

const report = (status, context) => ({
  providerId: "greeter",
  source: "greetings",
  summary: { total: 1, planned: 0, migrated: 0, skipped: 0, conflicts: 0, errors: 0, sensitive: 0, [status]: 1 },
  items: [{ id: "memory:hello", kind: "memory", action: "create", status, target: `${context.stateDir}/workspace` }],
});

module.exports = {
  id: "greeter",
  register: (api) =>
    api.registerMigrationProvider({
      id: "greeter",
      label: "Greeter",
      plan: (context) => report("planned", context),
      apply(context) {
        fs.mkdirSync(`${context.stateDir}/workspace/memory`, { recursive: true });
        fs.writeFileSync(`${context.stateDir}/workspace/memory/hello.md`, "Hello");
        return report("migrated", context);
      },
    }),
};
