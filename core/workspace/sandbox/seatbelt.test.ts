// The macOS profile, as text.
import { expect, test } from 'vitest';
import { listeningPorts, seatbeltArgs } from './seatbelt';

const CONFINEMENT = {
  sandboxing: 'workspace',
  roots: ['/work/a"b'],
  writable: ['/work/a"b'],
  scratch: '/scratch',
  readOnly: ['/work/a"b/.git/hooks'],
  hidden: [{ place: '/work/a"b/app/.env', isFolder: false }],
};

/** The rules, with each parameter's value in its place. */
function rulesOf(confinement, closedPorts = []) {
  const [, profile, ...rest] = seatbeltArgs(confinement, '/caches', closedPorts);
  expect(profile).not.toContain('a"b');
  expect(profile.split('(').length).toBe(profile.split(')').length);
  const values = Object.fromEntries(rest.slice(0, -1).map((word) => word.slice(2).split('=')));
  return profile.replace(/\(param "(\w+)"\)/g, (_, name) => values[name]).split('\n');
}

test('guarded paths and the folders above them are denied after the workspace is allowed', () => {
  const rules = rulesOf(CONFINEMENT);
  expect(rules.slice(rules.indexOf('(allow file-write* (subpath /work/a"b))'))).toEqual(
    expect.arrayContaining([
      '(deny file-write* (subpath /work/a"b/.git/hooks))',
      '(deny file-write* (subpath /work/a"b/.vscode))',
      '(deny file-read-data file-write* (subpath /work/a"b/app/.env))',
      '(deny file-write-unlink (literal /work/a"b/.git))',
      '(deny file-write-unlink (literal /work/a"b/app))',
    ]),
  );
});

test("other processes' variables cannot be read", () => {
  const [rule, ...others] = rulesOf(CONFINEMENT).filter((each) => each.includes('sysctl-read'));
  const allows = (name) => [...rule.matchAll(/"(.+?)"/g)].some(([, prefix]) => name.startsWith(prefix));
  expect([others, allows('hw.ncpu'), allows('kern.procargs2')]).toEqual([[], true, false]);
});

test("loopback is open, but for the machine's own services, and plan mode has none", () => {
  const listed = 'tcp4  0  0  127.0.0.1.5432  *.*  LISTEN\ntcp4  0  0  10.0.0.2.50000  10.0.0.1.443  ESTABLISHED\n';
  const outbound = (rules) => rules.filter((rule) => rule.includes('network-outbound'));
  const ownSockets = '(allow network-outbound (remote unix-socket (subpath /scratch)))';
  expect(outbound(rulesOf(CONFINEMENT, listeningPorts(listed)))).toEqual([
    '(allow network-outbound (remote ip "localhost:*"))',
    '(deny network-outbound (remote ip "localhost:5432"))',
    ownSockets,
  ]);
  expect(outbound(rulesOf({ ...CONFINEMENT, sandboxing: 'readOnly', writable: [] }))).toEqual([ownSockets]);
});
