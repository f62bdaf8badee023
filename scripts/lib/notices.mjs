// The licences of all that the build bundled, read from the packages themselves.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function noticesFor(files) {
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file.replaceAll('\\', '/')) ?? []);
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  return ['Holdfast bundles the following packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`);
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (!license && files.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
