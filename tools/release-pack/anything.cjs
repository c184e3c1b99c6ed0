// Stands in for a library that validation imports but does not use: it allows any call, construction or lookup.
const special = { then: undefined, [Symbol.toPrimitive]: () => "", [Symbol.iterator]: function* () {} };

const anything = new Proxy(function () {}, {
  get: (target, key) => (Object.hasOwn(special, key) ? special[key] : key === "prototype" ? target.prototype : anything),
  apply: () => anything,
  construct: () => anything,
});

module.exports = anything;
