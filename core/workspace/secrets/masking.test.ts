import { expect, test } from 'vitest';
import { MASK, Masker } from './masking';

const mask = (text: string) => new Masker([]).mask(text);
const DUMMY = 'Dummy0Dummy1Dummy2Dummy3';

test.each([
  `ghp_${DUMMY}`,
  `PGPASSWORD=${DUMMY}`,
  `export STRIPE_KEY="${DUMMY}"`,
  `postgres://app:${DUMMY}@db.invalid/app`,
  `//registry.invalid/:_authToken=${DUMMY}`,
  `  "apiKey": "${DUMMY}",`,
  `Authorization: Bearer ${DUMMY}`,
  `-----BEGIN RSA PRIVATE KEY-----\r\n${DUMMY}\r\n${DUMMY}\r\n-----END RSA PRIVATE KEY-----`,
  `a.txt:1:-----BEGIN PRIVATE KEY-----\na.txt-2-${DUMMY}`,
  `{"private_key": "-----BEGIN PRIVATE KEY-----\\n${DUMMY}\\n${DUMMY}\\n-----END PRIVATE KEY-----\\n"}`,
])('%j is masked', (text) => {
  expect([mask(text).includes(DUMMY), mask(text).includes(MASK)]).toEqual([false, true]);
});

test.each([
  'PORT=3000',
  'password = request.form["password"]',
  'const token = generateOAuth2AccessTokenForUser(user);',
  'app.config.from_mapping(SECRET_KEY="development")',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: npm's own syntax.
  '//registry.invalid/:_authToken=${NPM_TOKEN}',
  'postgres://user:password@localhost/db',
  'npm_package_dependencies_base64',
  'sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbXX0=',
  "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) {\n  return parsed\n}",
  '-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIBAgIU\n-----END CERTIFICATE-----',
])('%j is left as it is', (text) => {
  expect(mask(text)).toBe(text);
});

test('a key that comes in parts is masked to its end, and no further', () => {
  const masker = new Masker([]);
  const parts = ['-----BEGIN PRIVATE KEY-----\n', `${DUMMY}\n`, '-----END PRIVATE KEY-----\nafter\n'];
  expect(parts.map((part) => masker.mask(part))).toEqual([parts[0], `${MASK}\n`, parts[2]]);
});
