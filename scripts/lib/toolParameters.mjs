// For the build: the built-in tools' JSON Schemas, worked out once.
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { root } from './programs.mjs';

const LIST = `
  import { builtInTools, toolSpec } from './core/tools/toolbox';
  export const all = Object.fromEntries(builtInTools.map((tool) => [tool.name, toolSpec(tool).parameters]));`;

async function generate() {
  const stdin = { contents: LIST, resolveDir: root };
  const { outputFiles } = await build({ stdin, bundle: true, platform: 'node', packages: 'external', write: false });
  const module = {};
  new Function('module', 'require', outputFiles[0].text)(module, createRequire(import.meta.url));
  return JSON.stringify(module.exports.all);
}

/** Puts them in the place of core/tools/parameters.ts. */
export const toolParameters = {
  name: 'tool parameters',
  load: {
    filter: { id: /core[\\/]tools[\\/]parameters\.ts$/ },
    handler: async () => `const all = ${await generate()}; export const parametersOf = (tool) => all[tool.name];`,
  },
};
