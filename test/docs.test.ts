import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { help } from '../core/hosts/command/help';
import { PROVIDERS } from '../core/models/providers/list';
import { contributes } from '../package.json';

const read = (file: string) => readFileSync(file, 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

test('the settings reference has every setting of package.json, with its default, and no other', () => {
  const documented = [...read('docs/settings.md').matchAll(/^\| `(holdfast\.\w+)` +\| `(.+?)` +\|/gm)];
  const declared = Object.entries(contributes.configuration.properties);
  expect(documented.map(([, name, value]) => [name, JSON.parse(value)])).toEqual(
    declared.map(([name, setting]) => [name, setting.default]),
  );
});

test('the reference and --help name the same options', () => {
  const options = (text: string) => new Set(text.match(/--[a-z][a-z-]+/g));
  expect(options(read('docs/settings.md'))).toEqual(options(help()));
});

test('every provider is documented and suggested in the settings', () => {
  const names = Object.keys(PROVIDERS).sort();
  const documented = [...read('docs/models.md').matchAll(/^\| `([\w.-]+)`.*\| (?:salvaged|withheld)/gm)];
  expect(documented.map(([, name]) => name).sort()).toEqual(names);
  expect(contributes.configuration.properties['holdfast.models'].items.properties.provider.examples.toSorted()).toEqual(
    names,
  );
});

test.each(PAGES)('%s links only to files that exist', (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});
