// What the model gets of secrets, through whole turns. All values are dummies.

import { describe, expect } from 'vitest';
import { commit, REPO, sh } from '../../../test/support/gitState';
import { inAuto, setVariable } from '../../../test/support/inAuto';
import { allNeed, testWith } from '../../../test/support/missing';
import { call } from '../../../test/support/replies';
import { test } from '../../../test/support/sandbox';
import { MASK } from './masking';

const SECRET = 'dummy-4417';
const read = (path) => call('read_file', { path });
const search = (pattern) => call('search_files', { pattern });
const expectUnseen = (box) => expect(JSON.stringify(box.model.turns.at(-1).messages)).not.toContain(SECRET);

test.for([
  ['certs/server.key', `-----BEGIN PRIVATE KEY-----\n${SECRET}\n-----END PRIVATE KEY-----\n`],
  ['.npmrc', `\ufeff//registry.invalid/:_authToken=${SECRET}\r\n`],
  ['home/AppData/Roaming/gcloud/credentials.db', SECRET],
  ['home/Library/Application Support/Code/User/settings.json', SECRET],
])('reading %s asks, and a search passes over it', async ([path, text], { box }) => {
  setVariable('HOME', box.path('home'));
  box.write(path, text);
  const user = await inAuto(box, [read(path), search('dummy')]);
  expect(user.asked).toHaveLength(1);
  expectUnseen(box);
});

test('a certificate and an .npmrc without a token are ordinary files', async ({ box }) => {
  box.write('cert.pem', '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n');
  box.write('.npmrc', 'save-exact=true\n');
  expect((await inAuto(box, [read('cert.pem'), read('.npmrc')])).asked).toEqual([]);
});

test('a masked file can be edited elsewhere, and the mask is never saved', async ({ box }) => {
  const text = `PGPASSWORD=${SECRET}\nport=1\n`;
  box.write('run.sh', text);
  const edit = (old_text, new_text) => call('edit_file', { path: 'run.sh', edits: [{ old_text, new_text }] });
  const copy = call('write_file', { path: 'copy.sh', content: `PGPASSWORD=${MASK}\n` });
  const user = await inAuto(box, [read('run.sh'), copy, `echo '${MASK}' > b`, edit('port=1', 'port=2')]);
  expect(user.results.slice(1, 3)).toEqual(Array(2).fill(expect.stringContaining('must not be saved')));
  expect([box.list(), box.read('run.sh')]).toEqual([['run.sh'], text.replace('=1', '=2')]);
  expectUnseen(box);
});

test("a subfolder's .holdfastignore counts, and so does the rest of a .gitignore that is not UTF-8", async ({
  box,
}) => {
  box.write('api/.holdfastignore', Buffer.from('\ufeffrows.csv\r\n', 'utf16le'));
  box.write('.gitignore', Buffer.from('caf\xe9/\nprivate/\n', 'latin1'));
  for (const name of ['api/rows.csv', 'private/a']) box.write(name, `login ${SECRET}\n`);
  box.write('rows.csv', 'login page\n');
  const user = await inAuto(box, [read('api/rows.csv'), 'cat api/rows.csv', search('login')]);
  expect(user.told).toBe('rows.csv:1:login page');
  expectUnseen(box);
});

testWith('sandbox').for(['auto', 'all'])('git does not show an ignored file in %s mode', async (approve, { box }) => {
  box.write('.holdfastignore', 'private/\n');
  sh(
    box,
    `mkdir private; echo a ${SECRET} > 'private/a b'; ${REPO}; echo b ${SECRET} > private/c; echo shown > z; ${commit()}; echo c ${SECRET} > private/c`,
  );
  const user = await inAuto(box, ['git diff', 'git show HEAD:private/c', 'git log -p'], { settings: { approve } });
  expect(user.told).toContain('+shown');
  expectUnseen(box);
});

describe.runIf(process.platform === 'linux')('in the sandbox', () => {
  allNeed('sandbox');

  const ENV = `PORT=3000\nDB_PASS=${SECRET}\nURL=postgres://app:${SECRET}@db.invalid\n`;

  test('an untracked .env has its harmless lines only, and no variable holds a password', async ({ box }) => {
    box.write('.env', ENV);
    for (const name of ['PGPASSWORD', 'MYSQL_PWD']) setVariable(name, SECRET);
    setVariable('DATABASE_URL', `postgres://app:${SECRET}@db.invalid`);
    const { told } = await inAuto(box, 'cat .env; echo "$PGPASSWORD$MYSQL_PWD$DATABASE_URL."');
    expect(told).toBe('PORT=3000\n.\n[Exit code 0]');
  });

  test.for([
    ['tracked', REPO, []],
    ['made visible', 'true', ['.env']],
  ])(
    'a .env that is %s is whole, and its values are masked wherever they show',
    async ([, prepare, visiblePaths], { box }) => {
      box.write('.env', ENV);
      sh(box, prepare);
      const { told } = await inAuto(box, '. ./.env; echo $PORT $(echo $DB_PASS | wc -c) $DB_PASS', {
        settings: { visiblePaths },
      });
      expect(told).toBe(`3000 11 ${MASK}\n[Exit code 0]`);
    },
  );
});
